/* jsmn finds the tokens but accepts much that is not JSON, so the walk that builds the tree checks
 * the punctuation between them. */
#include "base/json.h"
#include "base/utf8.h"

#include <limits.h>
#include <math.h>

#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

struct reader {
    struct arena *arena;
    struct span text;
    struct span rest;
    const jsmntok_t *token;
    const jsmntok_t *end;
    struct buffer decoded;
};

static size_t offset(const struct reader *reader) {
    return reader->text.size - reader->rest.size;
}

static void skip_blanks(struct reader *reader) {
    while (span_take(&reader->rest, " ") || span_take(&reader->rest, "\n") ||
           span_take(&reader->rest, "\t") || span_take(&reader->rest, "\r")) {
    }
}

static bool take_mark(struct reader *reader, const char *mark) {
    skip_blanks(reader);
    return span_take(&reader->rest, mark);
}

/* jsmn has checked that four hex digits follow. */
static int32_t take_hex4(struct span *text) {
    int32_t value = 0;
    for (size_t i = 0; i < 4 && i < text->size; i++) {
        value = value * 16 + ascii_hex_value(text->data[i]);
    }
    *text = span_from(*text, 4);
    return value;
}

static int32_t take_escape(struct span *text) {
    static const char letters[] = "bfnrt";
    static const char controls[] = "\b\f\n\r\t";
    int32_t letter = utf8_take(text);
    if (letter != 'u') {
        const char *found = strchr(letters, letter);
        return found ? controls[found - letters] : letter;
    }
    int32_t high = take_hex4(text);
    struct span rest = *text;
    if (high >= 0xd800 && high < 0xdc00 && span_take(&rest, "\\u")) {
        int32_t low = take_hex4(&rest);
        if (low >= 0xdc00 && low < 0xe000) {
            *text = rest;
            return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
        }
    }
    return high ? high : UTF8_REPLACEMENT;
}

static bool read_string(struct reader *reader, struct span body, struct json *value) {
    for (size_t i = 0; i < body.size; i++) {
        if ((unsigned char)body.data[i] < ' ') {
            return false;
        }
    }
    buffer_truncate(&reader->decoded, 0);
    while (body.size) {
        utf8_add_repaired(&reader->decoded, span_take_until(&body, '\\'));
        if (body.size) {
            utf8_add(&reader->decoded, take_escape(&body));
        }
    }
    value->type = JSON_STRING;
    value->string.data = arena_copy(reader->arena, buffer_span(&reader->decoded));
    value->string.size = reader->decoded.size;
    return value->string.data != NULL;
}

/* Appends digits to `*number` and returns how many. strtod would follow the host's locale. */
static size_t take_digits(struct span *text, double *number) {
    size_t count = 0;
    for (; count < text->size && ascii_is_digit(text->data[count]); count++) {
        *number = *number * 10 + (text->data[count] - '0');
    }
    *text = span_from(*text, count);
    return count;
}

static bool read_number(struct span text, double *number) {
    double sign = span_take(&text, "-") ? -1 : 1;
    double digits = 0;
    double exponent = 0;
    size_t decimals = 0;
    if (!span_take(&text, "0") && !take_digits(&text, &digits)) {
        return false;
    }
    if (span_take(&text, ".")) {
        decimals = take_digits(&text, &digits);
        if (!decimals) {
            return false;
        }
    }
    if (span_take(&text, "e") || span_take(&text, "E")) {
        bool is_negative = !span_take(&text, "+") && span_take(&text, "-");
        if (!take_digits(&text, &exponent)) {
            return false;
        }
        exponent = is_negative ? -exponent : exponent;
    }
    exponent -= (double)decimals;
    double scale = exponent == 0 ? 1 : pow(10, fabs(exponent));
    *number = sign * (exponent < 0 ? digits / scale : digits * scale);
    return text.size == 0;
}

static bool read_primitive(struct span text, struct json *value) {
    if (span_is(text, "true") || span_is(text, "false")) {
        value->type = JSON_BOOLEAN;
        value->number = span_is(text, "true");
        return true;
    }
    value->type = span_is(text, "null") ? JSON_NULL : JSON_NUMBER;
    return value->type == JSON_NULL || read_number(text, &value->number);
}

static struct json *read_value(struct reader *reader);

static bool read_children(struct reader *reader, struct json *parent, const char *closer) {
    if (take_mark(reader, closer)) {
        return true;
    }
    struct json **link = &parent->first;
    do {
        const char *key = NULL;
        if (parent->type == JSON_OBJECT) {
            key = json_text(read_value(reader));
            if (!key || !take_mark(reader, ":")) {
                return false;
            }
        }
        *link = read_value(reader);
        if (!*link) {
            return false;
        }
        (*link)->key = key;
        link = &(*link)->next;
    } while (take_mark(reader, ","));
    return take_mark(reader, closer);
}

static struct json *read_value(struct reader *reader) {
    skip_blanks(reader);
    if (reader->token == reader->end) {
        return NULL;
    }
    const jsmntok_t *token = reader->token++;
    size_t quote = token->type == JSMN_STRING;
    struct json *value = arena_alloc(reader->arena, sizeof *value);
    if (!value || (size_t)token->start - quote != offset(reader)) {
        return NULL;
    }
    struct span body = {reader->text.data + token->start, (size_t)(token->end - token->start)};
    value->source = span_head(reader->rest, body.size + 2 * quote);

    if (token->type == JSMN_OBJECT || token->type == JSMN_ARRAY) {
        value->type = token->type == JSMN_OBJECT ? JSON_OBJECT : JSON_ARRAY;
        reader->rest = span_from(reader->rest, 1);
        return read_children(reader, value, value->type == JSON_OBJECT ? "}" : "]") ? value : NULL;
    }
    if (quote ? !read_string(reader, body, value) : !read_primitive(body, value)) {
        return NULL;
    }
    reader->rest = span_from(reader->rest, value->source.size);
    return value;
}

/* Where the string that opens at `at` has its closing quote, or the size of the text. */
static size_t string_end(struct span text, size_t at) {
    for (const char *quote; (quote = memchr(text.data + at + 1, '"', text.size - at - 1));) {
        at = (size_t)(quote - text.data);
        size_t backslashes = 0;
        while (text.data[at - 1 - backslashes] == '\\') {
            backslashes++;
        }
        if (backslashes % 2 == 0) {
            return at;
        }
    }
    return text.size;
}

/* Counts the most tokens that valid text could hold, and returns the deepest nesting. jsmn takes
 * quadratic time on deep text, so this comes first. */
static size_t measure(struct span text, size_t *tokens) {
    size_t depth = 0;
    size_t deepest = 0;
    *tokens = 1;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '"') {
            i = string_end(text, i);
        } else if (c == '[' || c == '{') {
            ++*tokens;
            depth++;
            deepest = depth > deepest ? depth : deepest;
        } else if (c == ']' || c == '}') {
            depth -= depth > 0;
        } else {
            *tokens += c == ',' || c == ':';
        }
    }
    return deepest;
}

int json_parse(struct arena *arena, struct span text, struct json **root, struct error *error) {
    *root = NULL;
    span_take(&text, "\xef\xbb\xbf");
    size_t capacity = 0;
    if (text.size > INT_MAX) {
        return error_set(error, SQLITE_TOOBIG, "JSON is larger than 2 GB");
    }
    if (measure(text, &capacity) > JSON_MAX_DEPTH) {
        return error_set(error, SQLITE_TOOBIG, "JSON is nested deeper than %d levels",
                         JSON_MAX_DEPTH);
    }
    jsmntok_t *tokens = sqlite3_malloc64(capacity * sizeof *tokens);
    if (!tokens) {
        return error_no_memory(error);
    }
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, text.data, text.size, tokens, (unsigned)capacity);

    struct reader reader = {arena, text, text, tokens, tokens + (count > 0 ? count : 0), {0}};
    struct json *value = read_value(&reader);
    skip_blanks(&reader);
    bool no_memory = arena->failed || reader.decoded.failed;
    buffer_free(&reader.decoded);
    sqlite3_free(tokens);
    if (no_memory) {
        return error_no_memory(error);
    }
    if (!value || reader.rest.size) {
        return error_set(error, SQLITE_ERROR, "not valid JSON at byte %zu",
                         (count < 0 ? parser.pos : offset(&reader)) + 1);
    }
    *root = value;
    return SQLITE_OK;
}

bool json_has_type(const struct json *value, enum json_type type) {
    return value && value->type == type;
}

struct json *json_member(const struct json *object, const char *key) {
    struct json *found = NULL;
    if (json_has_type(object, JSON_OBJECT)) {
        for (struct json *member = object->first; member; member = member->next) {
            found = strcmp(member->key, key) == 0 ? member : found;
        }
    }
    return found;
}

struct json *json_items(const struct json *array) {
    return json_has_type(array, JSON_ARRAY) ? array->first : NULL;
}

size_t json_count(const struct json *container) {
    size_t count = 0;
    for (const struct json *item = container ? container->first : NULL; item; item = item->next) {
        count++;
    }
    return count;
}

const char *json_text(const struct json *value) {
    return json_has_type(value, JSON_STRING) ? value->string.data : NULL;
}

bool json_is_true(const struct json *value) {
    return json_has_type(value, JSON_BOOLEAN) && value->number != 0;
}

int json_int(const struct json *value, int fallback) {
    bool is_int = json_has_type(value, JSON_NUMBER) && fabs(value->number) <= INT_MAX &&
                  value->number == floor(value->number);
    return is_int ? (int)value->number : fallback;
}
