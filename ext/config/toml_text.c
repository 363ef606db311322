/* TOML's strings, keys and comments. */
#include "base/utf8.h"
#include "config/toml_reader.h"

enum { DELETE = 0x7f, LAST_CODE_POINT = 0x10ffff, MOST_CLOSING_QUOTES = 5 };

static const char bad_escape[] = "unknown escape in a string: double the backslash, or put the "
                                 "text in 'single quotes'";

/* Steps over one character of a string or a comment. */
static bool take_character(struct toml_reader *reader, struct span *character) {
    struct span before = reader->rest;
    int32_t code_point = utf8_take(&reader->rest);
    *character = span_head(before, before.size - reader->rest.size);
    if (code_point == UTF8_REPLACEMENT && character->size == 1) {
        return toml_fail(reader, "not valid UTF-8: save the file as UTF-8");
    }
    if (code_point == '\r') {
        return toml_fail(reader,
                         "a carriage return without a line feed: end lines with LF or CRLF");
    }
    if ((code_point < ' ' && code_point != '\t') || code_point == DELETE) {
        return toml_fail(reader, "a control character is not allowed here");
    }
    return true;
}

static bool is_at_line_end(const struct toml_reader *reader) {
    return !reader->rest.size || toml_peek(reader) == '\n' || span_starts(reader->rest, "\r\n");
}

bool toml_skip_comment(struct toml_reader *reader) {
    if (toml_peek(reader) != '#') {
        return true;
    }
    struct span character;
    while (!is_at_line_end(reader)) {
        if (!take_character(reader, &character)) {
            return false;
        }
    }
    return true;
}

static bool read_code_point(struct toml_reader *reader, size_t digits) {
    uint32_t value = 0;
    for (size_t i = 0; i < digits; i++) {
        int digit = ascii_hex_value(toml_peek(reader));
        if (digit < 0) {
            return toml_fail(reader, bad_escape);
        }
        value = value * 16 + (uint32_t)digit;
        reader->rest = span_from(reader->rest, 1);
    }
    if (value > LAST_CODE_POINT || (value >= 0xd800 && value < 0xe000)) {
        return toml_fail(reader, "the escape is not a Unicode character");
    }
    utf8_add(&reader->scratch, (int32_t)value);
    return true;
}

/* A backslash that ends a line joins it to the next text. */
static bool skip_line_break(struct toml_reader *reader) {
    toml_skip_blanks(reader);
    if (!toml_take_newline(reader)) {
        return toml_fail(reader, bad_escape);
    }
    do {
        toml_skip_blanks(reader);
    } while (toml_take_newline(reader));
    return true;
}

static bool read_escape(struct toml_reader *reader, bool is_multiline) {
    static const char letters[] = "btnfr\"\\";
    static const char meanings[] = "\b\t\n\f\r\"\\";
    char letter = toml_peek(reader);
    if (is_multiline && ascii_is_space(letter)) {
        return skip_line_break(reader);
    }
    reader->rest = span_from(reader->rest, 1);
    if (letter == 'u' || letter == 'U') {
        return read_code_point(reader, letter == 'u' ? 4 : 8);
    }
    const char *found = letter ? strchr(letters, letter) : NULL;
    if (!found) {
        return toml_fail(reader, bad_escape);
    }
    buffer_add_char(&reader->scratch, meanings[found - letters]);
    return true;
}

/* Steps over a run of quotes, keeping those that are text. True when it closes the string. */
static bool take_quotes(struct toml_reader *reader, char quote, size_t closing) {
    size_t most = closing == 1 ? 1 : MOST_CLOSING_QUOTES;
    size_t count = 0;
    while (count < most && count < reader->rest.size && reader->rest.data[count] == quote) {
        count++;
    }
    bool closes = count >= closing;
    buffer_add(&reader->scratch, span_head(reader->rest, closes ? count - closing : count));
    reader->rest = span_from(reader->rest, count);
    return closes;
}

static bool read_quoted(struct toml_reader *reader, bool is_multiline, struct span *string) {
    char quote = toml_peek(reader);
    size_t quotes = is_multiline ? 3 : 1;
    int first_line = reader->line;
    reader->rest = span_from(reader->rest, quotes);
    buffer_truncate(&reader->scratch, 0);
    if (is_multiline) {
        toml_take_newline(reader);
    }
    for (bool is_closed = false; !is_closed;) {
        struct span character;
        if (toml_peek(reader) == quote) {
            is_closed = take_quotes(reader, quote, quotes);
        } else if (is_multiline && toml_take_newline(reader)) {
            buffer_add_char(&reader->scratch, '\n');
        } else if (is_at_line_end(reader)) {
            reader->line = first_line;
            return toml_fail(reader, "the string has no closing quote");
        } else if (quote == '"' && span_take(&reader->rest, "\\")) {
            if (!read_escape(reader, is_multiline)) {
                return false;
            }
        } else if (take_character(reader, &character)) {
            buffer_add(&reader->scratch, character);
        } else {
            return false;
        }
    }
    string->data = arena_copy(reader->arena, buffer_span(&reader->scratch));
    string->size = reader->scratch.size;
    return string->data && !reader->scratch.failed;
}

bool toml_read_string(struct toml_reader *reader, struct span *string) {
    bool is_multiline = span_starts(reader->rest, "\"\"\"") || span_starts(reader->rest, "'''");
    return read_quoted(reader, is_multiline, string);
}

static bool is_bare(char c) {
    return ascii_is_alnum(c) || c == '_' || c == '-';
}

bool toml_read_key_part(struct toml_reader *reader, struct span *key) {
    if (toml_peek(reader) == '"' || toml_peek(reader) == '\'') {
        return read_quoted(reader, false, key);
    }
    size_t size = 0;
    while (size < reader->rest.size && is_bare(reader->rest.data[size])) {
        size++;
    }
    if (!size) {
        return toml_fail(reader, "expected a key");
    }
    *key = (struct span){arena_copy(reader->arena, span_head(reader->rest, size)), size};
    reader->rest = span_from(reader->rest, size);
    return key->data != NULL;
}
