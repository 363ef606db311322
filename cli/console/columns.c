#include "console/columns.h"

#include "base/utf8.h"

#include <utf8proc.h>

enum { EMOJI_STYLE = 0xFE0F };

/* Steps over one character and those of no width that follow it. */
static size_t take_glyph(struct span *text) {
    int width = utf8proc_charwidth(utf8_take(text));
    for (struct span rest = *text; rest.size && (unsigned char)rest.data[0] >= 0x80; *text = rest) {
        int32_t next = utf8_take(&rest);
        if (utf8proc_charwidth(next) != 0) {
            break;
        }
        width = next == EMOJI_STYLE ? 2 : width;
    }
    return (size_t)width;
}

size_t columns_of(struct span text) {
    size_t width = 0;
    while (text.size) {
        width += take_glyph(&text);
    }
    return width;
}

struct span columns_prefix(struct span text, size_t width) {
    size_t size = 0;
    size_t used = 0;
    for (struct span rest = text; rest.size; size = text.size - rest.size) {
        used += take_glyph(&rest);
        if (used > width) {
            break;
        }
    }
    return span_head(text, size);
}

/* Chinese and Japanese may break between any two characters, but not before these. */
static bool starts_with_closing_mark(struct span text) {
    static const char *const marks[] = {"、", "。", "，", "）", "」", "！", "？"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (span_starts(text, marks[i])) {
            return true;
        }
    }
    return false;
}

/* The size of the text's first line. */
static size_t find_break(struct span text, size_t width) {
    size_t used = 0;
    size_t last_break = 0;
    for (struct span rest = text; rest.size;) {
        size_t at = text.size - rest.size;
        char first = rest.data[0];
        if (first == '\n') {
            return at;
        }
        size_t glyph = take_glyph(&rest);
        used += glyph;
        last_break = first == ' ' ? at : last_break;
        if (used > width && at > 0) {
            return last_break ? last_break : at;
        }
        if (glyph > 1 && !starts_with_closing_mark(rest)) {
            last_break = text.size - rest.size;
        }
    }
    return text.size;
}

struct span columns_take_line(struct span *text, size_t width) {
    struct span line = span_head(*text, find_break(*text, width));
    *text = span_from(*text, line.size);
    while (span_starts(*text, " ")) {
        *text = span_from(*text, 1);
    }
    span_take(text, "\n");
    return span_trim_end(line);
}
