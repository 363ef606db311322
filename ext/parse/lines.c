#include "parse/lines.h"

#include "base/utf8.h"
#include "parse/scan.h"

enum { DECODED_SLICE = 1 << 16, TAIL_SIZE = 8192, MAX_BINARY_LINE = 1 << 22 };

/* Makes no-break and thin spaces plain, and drops byte order marks. */
static void simplify_spaces(struct buffer *text) {
    static const char *const odd[] = {"\u00a0", "\u2009", "\u202f", "\ufeff", NULL};
    if (!has_any(buffer_span(text), odd)) {
        return;
    }
    size_t size = 0;
    for (struct span rest = buffer_span(text); rest.size;) {
        if (span_take(&rest, "\ufeff")) {
            continue;
        }
        bool is_space = take_any(&rest, odd);
        text->data[size++] = (char)(is_space ? ' ' : rest.data[0]);
        rest = span_from(rest, !is_space);
    }
    buffer_truncate(text, size);
}

/* What a terminal would be left showing of a line that is redrawn after each carriage return. */
static struct span last_drawing(struct span text) {
    struct span last = span_head(text, 0);
    while (text.size) {
        struct span drawing = span_take_until(&text, '\r');
        bool is_blank = !drawing.size || span_is(drawing, "\x1b[0m") ||
                        span_is(drawing, "\x1b[m") || span_is(drawing, "\x1b[39m");
        last = is_blank ? last : drawing;
    }
    return last;
}

static void give_cleaned(struct lines *lines, struct span raw) {
    for (size_t i = memchr(raw.data, 0, raw.size) ? 0 : raw.size; i < raw.size; i++) {
        lines->nul_count += !raw.data[i];
    }
    if (lines->is_in_report || (span_has(raw, "<testsuite") && span_has(raw, "<testcase"))) {
        span_take(&raw, "\ufeff");
        lines->take(lines->context, raw);
        return;
    }
    buffer_truncate(&lines->printable, 0);
    raw = last_drawing(raw);
    /* Bad bytes grow when they are replaced, so less is kept of binary data. */
    if (raw.size > MAX_BINARY_LINE && (memchr(raw.data, 0, raw.size) || !utf8_is_valid(raw))) {
        raw = span_head(raw, MAX_BINARY_LINE);
    }
    /* terminfo ends each colour with a choice of character set. */
    for (struct span before; split_first(raw, "\x1b(B", &before, &raw);) {
        utf8_add_printable(&lines->printable, before);
    }
    utf8_add_printable(&lines->printable, raw);
    simplify_spaces(&lines->printable);
    lines->take(lines->context, buffer_span(&lines->printable));
}

/* The length of the run of printable ASCII and tabs at the start, read eight bytes at a time. */
static size_t plain_size(struct span text) {
    const uint64_t ones = 0x0101010101010101U;
    size_t at = 0;
    for (;; at++) {
        for (uint64_t word; at + sizeof word <= text.size; at += sizeof word) {
            memcpy(&word, text.data + at, sizeof word);
            uint64_t odd = ((word - ones * ' ') | (word + ones) | word) & (ones * 0x80);
            if (odd) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
                at += (size_t)__builtin_ctzll(odd) / 8;
#endif
                break;
            }
        }
        if (at == text.size ||
            ((text.data[at] < ' ' || text.data[at] > '~') && text.data[at] != '\t')) {
            return at;
        }
    }
}

static void hold(struct lines *lines, struct span piece) {
    buffer_add(&lines->partial, span_head(piece, MAX_LINE_SIZE - lines->partial.size));
}

static void give_held(struct lines *lines) {
    struct span held = buffer_span(&lines->partial);
    if (plain_size(held) == held.size) {
        lines->take(lines->context, held);
    } else {
        give_cleaned(lines, held);
    }
    buffer_truncate(&lines->partial, 0);
}

static void trim_tail(struct buffer *tail) {
    if (tail->size > TAIL_SIZE) {
        memmove(tail->data, tail->data + tail->size - TAIL_SIZE, TAIL_SIZE);
        buffer_truncate(tail, TAIL_SIZE);
    }
}

static void keep_tail(struct buffer *tail, struct span text) {
    buffer_add(tail, span_from(text, text.size > TAIL_SIZE ? text.size - TAIL_SIZE : 0));
    if (tail->size > (size_t)2 * TAIL_SIZE) {
        trim_tail(tail);
    }
}

static void split(struct lines *lines, struct span text) {
    lines->size += text.size;
    keep_tail(&lines->tail, text);
    while (text.size) {
        size_t plain = plain_size(text);
        struct span rest = span_from(text, plain);
        if (!lines->partial.size && plain <= MAX_LINE_SIZE &&
            (span_take(&rest, "\n") || span_take(&rest, "\r\n"))) {
            lines->take(lines->context, span_head(text, plain));
            text = rest;
        } else {
            size_t size = text.size;
            struct span piece = span_take_until(&text, '\n');
            hold(lines, piece);
            if (piece.size == size) {
                return;
            }
            give_held(lines);
        }
        lines->has_newline = true;
    }
}

void lines_feed(struct lines *lines, struct span bytes) {
    for (; bytes.size; bytes = span_from(bytes, DECODED_SLICE)) {
        split(lines, decoder_feed(&lines->decoder, span_head(bytes, DECODED_SLICE), false));
    }
}

bool lines_finish(struct lines *lines) {
    split(lines, decoder_feed(&lines->decoder, span_of(""), true));
    /* Without a single line feed, carriage returns are what ends the lines. */
    for (struct span rest = buffer_span(&lines->partial); !lines->has_newline && rest.size;) {
        give_cleaned(lines, span_take_until(&rest, '\r'));
    }
    if (lines->has_newline && lines->partial.size) {
        give_held(lines);
    }
    trim_tail(&lines->tail);
    return !(decoder_failed(&lines->decoder) || lines->partial.failed || lines->printable.failed ||
             lines->tail.failed);
}

void lines_free(struct lines *lines) {
    decoder_free(&lines->decoder);
    buffer_free(&lines->partial);
    buffer_free(&lines->printable);
    buffer_free(&lines->tail);
}
