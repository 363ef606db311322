#include "base/utf16.h"

#include <errno.h>

enum { UNIT_SIZE = 2 };

static void decide(struct decoder *decoder, struct span start) {
    bool is_little = span_starts(start, "\xff\xfe");
    decoder->state = DECODER_UTF8;
    if (is_little || span_starts(start, "\xfe\xff")) {
        decoder->converter = iconv_open("UTF-8", is_little ? "UTF-16LE" : "UTF-16BE");
        decoder->decoded.failed = (intptr_t)decoder->converter == -1;
        decoder->state = decoder->decoded.failed ? DECODER_UTF8 : DECODER_UTF16;
    }
}

/* Converts the whole characters that are waiting, and leaves the rest. */
static struct span convert(struct decoder *decoder, bool is_last) {
    struct buffer *out = &decoder->decoded;
    char *next = decoder->waiting.data;
    size_t left = decoder->waiting.size;
    buffer_truncate(out, 0);
    while (left && buffer_reserve(out, 2 * left)) {
        char *end = out->data + out->size;
        size_t room = 2 * left;
        bool is_whole = iconv(decoder->converter, &next, &left, &end, &room) != (size_t)-1;
        out->size = (size_t)(end - out->data);
        *end = '\0';
        if (is_whole || (errno == EINVAL && !is_last)) {
            break;
        }
        buffer_add_text(out, "\xff");
        size_t skipped = left < UNIT_SIZE ? left : UNIT_SIZE;
        next += skipped;
        left -= skipped;
    }
    if (left) {
        memmove(decoder->waiting.data, next, left);
    }
    buffer_truncate(&decoder->waiting, left);
    return buffer_span(out);
}

struct span decoder_feed(struct decoder *decoder, struct span bytes, bool is_last) {
    bool was_undecided = decoder->state == DECODER_UNDECIDED;
    if (was_undecided && !decoder->waiting.size && bytes.size >= UNIT_SIZE) {
        decide(decoder, bytes);
        was_undecided = false;
    }
    if (decoder->state == DECODER_UTF8 && !was_undecided) {
        return bytes;
    }
    buffer_add(&decoder->waiting, bytes);
    struct span waiting = buffer_span(&decoder->waiting);
    if (was_undecided && waiting.size < UNIT_SIZE && !is_last) {
        return span_head(waiting, 0);
    }
    if (was_undecided) {
        decide(decoder, waiting);
    }
    return decoder->state == DECODER_UTF8 ? waiting : convert(decoder, is_last);
}

void decoder_free(struct decoder *decoder) {
    if (decoder->state == DECODER_UTF16) {
        iconv_close(decoder->converter);
    }
    buffer_free(&decoder->waiting);
    buffer_free(&decoder->decoded);
    *decoder = (struct decoder){0};
}
