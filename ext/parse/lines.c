#include "parse/lines.h"

#include "base/utf8.h"
#include "parse/scan.h"

enum { SNIFFED_SIZE = 4, DECODED_SLICE = 1 << 16, TAIL_SIZE = 8192, MAX_BINARY_LINE = 1 << 22 };

/* No-break spaces, byte order marks, and the symbols that parsers rely on as they look after a
 * Windows console has read UTF-8 in code page 437, 850, 936 or 1252. */
static const struct {
    const char *garbled;
    const char *meant;
} misreadings[] = {
    {"\u00a0", " "}, {"ΓùÅ", "●"}, {"ÔùÅ", "●"}, {"ΓÇ║", "›"},  {"ÔÇ║", "›"},  {"â€º", "›"},
    {"Γ£ò", "✕"},    {"Ô£ò", "✕"}, {"âœ•", "✕"}, {"Γ£ô", "✓"},  {"Ô£ô", "✓"},  {"âœ“", "✓"},
    {"ΓêÜ", "√"},    {"ÔêÜ", "√"}, {"âˆš", "√"}, {"Γ¥»", "❯"},  {"ÔØ»", "❯"},  {"ΓÄ»", "⎯"},
    {"ÔÄ»", "⎯"},    {"âŽ¯", "⎯"}, {"ΓåÆ", "→"}, {"ÔåÆ", "→"},  {"â†’", "→"},  {"Γ£û", "✖"},
    {"Ô£û", "✖"},    {"âœ–", "✖"}, {"Γ£ö", "✔"}, {"Ô£ö", "✔"},  {"âœ”", "✔"},  {"Γä╣", "ℹ"},
    {"Ôä╣", "ℹ"},    {"â„¹", "ℹ"}, {"Γû╢", "▶"}, {"ÔûÂ", "▶"},  {"â–¶", "▶"},  {"ΓöÇ", "─"},
    {"ÔöÇ", "─"},    {"â”€", "─"}, {"∩╗┐", ""},  {"´╗┐", ""},   {"ï»¿", ""},   {"â—", "●"},
    {"├ù", "×"},     {"Ã—", "×"},  {"â¯", "❯"},  {"鈼?", "● "}, {"鈥?", "› "}, {"鉂?", "❯ "},
    {"\ufeff", ""},
};

static void add_next_repaired(struct buffer *out, struct span *text) {
    for (size_t i = 0; i < sizeof misreadings / sizeof *misreadings; i++) {
        if (misreadings[i].garbled[0] == text->data[0] && span_take(text, misreadings[i].garbled)) {
            buffer_add_text(out, misreadings[i].meant);
            return;
        }
    }
    utf8_add(out, utf8_take(text));
}

static struct span repair(struct buffer *out, struct span text) {
    buffer_truncate(out, 0);
    while (text.size) {
        size_t plain = 0;
        while (plain < text.size && (unsigned char)text.data[plain] < 0x80) {
            plain++;
        }
        buffer_add(out, span_head(text, plain));
        text = span_from(text, plain);
        if (text.size) {
            add_next_repaired(out, &text);
        }
    }
    return buffer_span(out);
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
    lines->take(lines->context, repair(&lines->repaired, buffer_span(&lines->printable)));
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
    bool is_wanted =
        !lines->skimmer ||
        skim(lines->skimmer, (struct span){held.data, held.size + 1}) != SPAN_NOT_FOUND;
    if (is_wanted && plain_size(held) == held.size) {
        lines->take(lines->context, held);
    } else if (is_wanted) {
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

/* Steps to the line of the next telling word, or else to the last line, which is unfinished. */
static struct span skip_dull_lines(struct skimmer *skimmer, struct span text) {
    size_t at = span_head(text, skim(skimmer, text)).size;
    while (at && text.data[at - 1] != '\n') {
        at--;
    }
    return span_from(text, at);
}

static void split(struct lines *lines, struct span text) {
    keep_tail(&lines->tail, text);
    while (text.size) {
        if (lines->skimmer && !lines->partial.size) {
            text = skip_dull_lines(lines->skimmer, text);
        }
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

static enum encoding sniff(struct span start) {
    if (span_starts(start, "\xff\xfe")) {
        return ENCODING_UTF16_LE;
    }
    if (span_starts(start, "\xfe\xff")) {
        return ENCODING_UTF16_BE;
    }
    const char *bytes = start.data;
    if (start.size < SNIFFED_SIZE || !bytes[0] != !bytes[2] || !bytes[1] != !bytes[3] ||
        !bytes[0] == !bytes[1]) {
        return ENCODING_UTF8;
    }
    return bytes[0] ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
}

static int32_t unit_at(const struct lines *lines, size_t at) {
    const unsigned char *bytes = (const unsigned char *)lines->undecoded.data + at;
    return lines->encoding == ENCODING_UTF16_LE ? bytes[0] | bytes[1] << 8
                                                : bytes[1] | bytes[0] << 8;
}

/* Decodes the whole UTF-16 characters that are waiting, and leaves the rest. */
static void decode_utf16(struct lines *lines) {
    struct buffer *waiting = &lines->undecoded;
    size_t at = 0;
    buffer_truncate(&lines->decoded, 0);
    for (; at + 2 <= waiting->size; at += 2) {
        int32_t unit = unit_at(lines, at);
        bool is_high_surrogate = (unit & 0xfc00) == 0xd800;
        if (is_high_surrogate && at + 4 > waiting->size) {
            break;
        }
        if (is_high_surrogate && (unit_at(lines, at + 2) & 0xfc00) == 0xdc00) {
            at += 2;
            unit = 0x10000 + ((unit & 0x3ff) << 10) + (unit_at(lines, at) & 0x3ff);
        }
        utf8_add(&lines->decoded, unit);
    }
    if (at) {
        memmove(waiting->data, waiting->data + at, waiting->size - at);
        buffer_truncate(waiting, waiting->size - at);
    }
    split(lines, buffer_span(&lines->decoded));
}

static void choose_encoding(struct lines *lines) {
    lines->encoding = sniff(buffer_span(&lines->undecoded));
    if (lines->encoding == ENCODING_UTF8) {
        split(lines, buffer_span(&lines->undecoded));
    } else {
        decode_utf16(lines);
    }
}

void lines_feed(struct lines *lines, struct span bytes) {
    if (lines->encoding == ENCODING_UNKNOWN) {
        struct span start = span_head(bytes, SNIFFED_SIZE - lines->undecoded.size);
        buffer_add(&lines->undecoded, start);
        bytes = span_from(bytes, start.size);
        if (lines->undecoded.size < SNIFFED_SIZE) {
            return;
        }
        choose_encoding(lines);
    }
    if (lines->encoding == ENCODING_UTF8) {
        split(lines, bytes);
        return;
    }
    for (; bytes.size; bytes = span_from(bytes, DECODED_SLICE)) {
        buffer_add(&lines->undecoded, span_head(bytes, DECODED_SLICE));
        decode_utf16(lines);
    }
}

bool lines_finish(struct lines *lines) {
    if (lines->encoding == ENCODING_UNKNOWN) {
        choose_encoding(lines);
    }
    /* Without a single line feed, carriage returns are what ends the lines. */
    for (struct span rest = buffer_span(&lines->partial); !lines->has_newline && rest.size;) {
        give_cleaned(lines, span_take_until(&rest, '\r'));
    }
    if (lines->has_newline && lines->partial.size) {
        give_held(lines);
    }
    trim_tail(&lines->tail);
    return !(lines->undecoded.failed || lines->decoded.failed || lines->partial.failed ||
             lines->printable.failed || lines->repaired.failed || lines->tail.failed);
}

void lines_free(struct lines *lines) {
    buffer_free(&lines->undecoded);
    buffer_free(&lines->decoded);
    buffer_free(&lines->partial);
    buffer_free(&lines->printable);
    buffer_free(&lines->repaired);
    buffer_free(&lines->tail);
}
