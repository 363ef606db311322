#include "base/utf8.h"

#include <utf8proc.h>

enum { BELL = 0x07, ESCAPE = 0x1b, LONGEST_ESCAPE = 2048 };

/* The character's length in bytes, or a negative number at a bad byte. */
static utf8proc_ssize_t decode(struct span text, int32_t *code_point) {
    if ((unsigned char)text.data[0] < 0x80) {
        *code_point = (unsigned char)text.data[0];
        return 1;
    }
    return utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)text.size, code_point);
}

int32_t utf8_take(struct span *text) {
    int32_t code_point = 0;
    utf8proc_ssize_t size = decode(*text, &code_point);
    *text = span_from(*text, size > 0 ? (size_t)size : 1);
    return size > 0 ? code_point : UTF8_REPLACEMENT;
}

bool utf8_is_valid(struct span text) {
    while (text.size) {
        int32_t code_point = 0;
        utf8proc_ssize_t size = decode(text, &code_point);
        if (size <= 0) {
            return false;
        }
        text = span_from(text, (size_t)size);
    }
    return true;
}

void utf8_add(struct buffer *out, int32_t code_point) {
    uint8_t bytes[UTF8_LONGEST];
    int32_t valid = utf8proc_codepoint_valid(code_point) ? code_point : UTF8_REPLACEMENT;
    size_t size = (size_t)utf8proc_encode_char(valid, bytes);
    buffer_add(out, (struct span){(const char *)bytes, size});
}

/* Copies the printable ASCII at the start of the text in one step. */
static void move_plain_run(struct buffer *out, struct span *text) {
    size_t size = 0;
    while (size < text->size && text->data[size] >= ' ' && text->data[size] <= '~') {
        size++;
    }
    buffer_add(out, span_head(*text, size));
    *text = span_from(*text, size);
}

void utf8_add_repaired(struct buffer *out, struct span text) {
    for (move_plain_run(out, &text); text.size; move_plain_run(out, &text)) {
        int32_t code_point = utf8_take(&text);
        utf8_add(out, code_point ? code_point : UTF8_REPLACEMENT);
    }
}

/* The length of the colour, cursor or title sequence whose escape character was just read. */
static size_t escape_body_size(struct span text) {
    text = span_head(text, LONGEST_ESCAPE);
    size_t at = 1;
    if (span_starts(text, "[")) {
        while (at < text.size && text.data[at] >= ' ' && text.data[at] < '@') {
            at++;
        }
        return at < text.size && text.data[at] >= '@' && text.data[at] <= '~' ? at + 1 : at;
    }
    if (span_starts(text, "]")) {
        for (; at < text.size && text.data[at] != '\n'; at++) {
            if (text.data[at] == BELL || text.data[at] == ESCAPE) {
                return text.data[at] == BELL ? at + 1 : at;
            }
        }
    }
    return span_starts(text, "\\") ? 1 : 0;
}

static bool is_printable(int32_t c) {
    bool is_control = (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c <= 0x9f);
    bool reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return !is_control && !reorders;
}

void utf8_add_printable(struct buffer *out, struct span text) {
    for (move_plain_run(out, &text); text.size; move_plain_run(out, &text)) {
        int32_t code_point = utf8_take(&text);
        if (code_point == ESCAPE) {
            text = span_from(text, escape_body_size(text));
        } else if (code_point == 0) {
            utf8_add(out, UTF8_REPLACEMENT);
        } else if (is_printable(code_point)) {
            utf8_add(out, code_point);
        }
    }
}

struct span utf8_prefix(struct span text, size_t size) {
    while (size > 0 && size < text.size && (text.data[size] & 0xc0) == 0x80) {
        size--;
    }
    return span_head(text, size);
}
