#include "base/utf8.h"

#include <utf8proc.h>

enum { BELL = 0x07, ESCAPE = 0x1b, BLACK_FLAG = 0x1f3f4, LONGEST_ESCAPE = 2048 };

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

static bool is_control(int32_t c) {
    return (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c <= 0x9f);
}

/* Unicode's "default ignorable" characters. utf8proc does not mark those still unassigned. */
static bool is_invisible(int32_t c) {
    return (c >= 0xe0000 && c <= 0xe0fff) || (c >= 0xfff0 && c <= 0xfffb) || c == 0x2065 ||
           utf8proc_get_property(c)->ignorable;
}

static bool is_visible_past_ascii(int32_t c) {
    return c > 0x9f && !is_invisible(c);
}

/* Scripts and emoji need a joiner, a direction mark or a variation selector beside one of their
 * own characters. A run of them, or one within ASCII, only hides something. */
static bool shapes_neighbour(int32_t previous, int32_t c, struct span rest) {
    if (c >= 0xe0100 && c <= 0xe01ef) { /* selects the form of an ideograph */
        return previous >= 0x3400 && utf8proc_category(previous) == UTF8PROC_CATEGORY_LO &&
               !is_invisible(previous);
    }
    bool shapes = (c >= 0x200b && c <= 0x200f) || (c >= 0xfe00 && c <= 0xfe0f) ||
                  (c >= 0x180b && c <= 0x180f) || c == 0x034f || c == 0x061c;
    if (!shapes || is_invisible(previous)) {
        return previous == 0xfe0f && c == 0x200d;
    }
    return is_visible_past_ascii(previous) ||
           (rest.size && is_visible_past_ascii(utf8_take(&rest)));
}

/* The size of the tags that make a black flag England's, Scotland's or Wales's; or 0. */
static size_t flag_tags_size(struct span text) {
    static const char *const regions[] = {"gbeng\x7f", "gbsct\x7f", "gbwls\x7f"};
    for (size_t i = 0; i < sizeof regions / sizeof *regions; i++) {
        struct span rest = text;
        const char *letter = regions[i];
        while (*letter && rest.size && utf8_take(&rest) == 0xe0000 + *letter) {
            letter++;
        }
        if (!*letter) {
            return text.size - rest.size;
        }
    }
    return 0;
}

void utf8_add_printable(struct buffer *out, struct span text) {
    int32_t previous = ' '; /* the last character kept; any ASCII one stands for all */
    while (text.size) {
        size_t size = text.size;
        move_plain_run(out, &text);
        if (text.size < size) {
            previous = ' ';
            continue;
        }
        int32_t c = utf8_take(&text);
        c = c ? c : UTF8_REPLACEMENT;
        if (c == ESCAPE) {
            text = span_from(text, escape_body_size(text));
        } else if (is_invisible(c) ? shapes_neighbour(previous, c, text) : !is_control(c)) {
            struct span tags = span_head(text, c == BLACK_FLAG ? flag_tags_size(text) : 0);
            utf8_add(out, c);
            buffer_add(out, tags);
            text = span_from(text, tags.size);
            previous = c;
        }
    }
}

struct span utf8_prefix(struct span text, size_t size) {
    while (size > 0 && size < text.size && (text.data[size] & 0xc0) == 0x80) {
        size--;
    }
    return span_head(text, size);
}
