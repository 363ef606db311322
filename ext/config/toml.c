/* TOML's structure: tables, arrays, and the rules about what may be defined where. */
#include "base/utf8.h"
#include "config/toml_reader.h"

enum { LONGEST_QUOTED_KEY = 80 };

/* The link that leads to the member with this key, or where one would be added. */
static struct toml **member_link(struct toml *table, struct span key) {
    struct toml **link = &table->first;
    for (uint64_t bits = span_hash(key); *link && !span_same((*link)->key, key); bits <<= 1) {
        link = &(*link)->branches[bits >> 63];
    }
    return link;
}

struct toml *toml_member(const struct toml *table, const char *key) {
    if (!table || table->type != TOML_TABLE) {
        return NULL;
    }
    struct toml members = {.first = table->first};
    return *member_link(&members, span_of(key));
}

/* Adds an empty table, which the caller may turn into something else. An array's has no key. */
static struct toml *add_child(struct toml_reader *reader, struct toml *parent, struct span key,
                              enum toml_origin origin) {
    if (parent->depth >= TOML_MAX_DEPTH) {
        toml_fail(reader, "nested deeper than 100 levels");
        return NULL;
    }
    struct toml *child = arena_alloc(reader->arena, sizeof *child);
    if (!child) {
        return NULL;
    }
    child->type = TOML_TABLE;
    child->origin = origin;
    child->line = reader->line;
    child->depth = parent->depth + 1;
    child->key = key;
    if (key.data) {
        *member_link(parent, key) = child;
    }
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    return child;
}

static struct toml *refuse_redefinition(struct toml_reader *reader, struct span key) {
    reader->fault_key = key;
    toml_fail(reader, "is already defined");
    return NULL;
}

/* Goes into the table that a key names before a dot. `origin` tells a header's key from a
 * pair's. */
static struct toml *enter_table(struct toml_reader *reader, struct toml *parent, struct span key,
                                enum toml_origin origin) {
    struct toml *child = *member_link(parent, key);
    if (!child) {
        return add_child(reader, parent, key, origin);
    }
    if (child->origin == TOML_WRITTEN_WHOLE ||
        (origin == TOML_FROM_DOTS && child->origin == TOML_FROM_HEADER)) {
        return refuse_redefinition(reader, key);
    }
    if (origin == TOML_FROM_DOTS) {
        child->origin = TOML_FROM_DOTS;
    }
    return child->type == TOML_ARRAY ? child->last : child;
}

/* Reads a dotted key. Returns the table that its last part belongs in. */
static struct toml *read_key(struct toml_reader *reader, struct toml *table,
                             enum toml_origin origin, struct span *last_part) {
    while (table) {
        toml_skip_blanks(reader);
        if (!toml_read_key_part(reader, last_part)) {
            return NULL;
        }
        toml_skip_blanks(reader);
        if (!span_take(&reader->rest, ".")) {
            break;
        }
        table = enter_table(reader, table, *last_part, origin);
    }
    return table;
}

static struct span text_since(const struct toml_reader *reader, struct span start) {
    return span_head(start, start.size - reader->rest.size);
}

static bool read_value(struct toml_reader *reader, struct toml *value);

static struct toml *read_pair(struct toml_reader *reader, struct toml *table) {
    struct span key = {0};
    table = read_key(reader, table, TOML_FROM_DOTS, &key);
    if (!table) {
        return NULL;
    }
    if (!span_take(&reader->rest, "=")) {
        toml_fail(reader, "expected = after the key");
        return NULL;
    }
    if (*member_link(table, key)) {
        return refuse_redefinition(reader, key);
    }
    toml_skip_blanks(reader);
    struct toml *value = add_child(reader, table, key, TOML_WRITTEN_WHOLE);
    return value && read_value(reader, value) ? value : NULL;
}

static bool read_inline_table(struct toml_reader *reader, struct toml *table) {
    toml_skip_blanks(reader);
    if (span_take(&reader->rest, "}")) {
        return true;
    }
    do {
        if (!read_pair(reader, table)) {
            return false;
        }
        toml_skip_blanks(reader);
    } while (span_take(&reader->rest, ","));
    return span_take(&reader->rest, "}") || toml_fail(reader, "expected , or } on this line");
}

static bool skip_lines(struct toml_reader *reader) {
    do {
        toml_skip_blanks(reader);
        if (!toml_skip_comment(reader)) {
            return false;
        }
    } while (toml_take_newline(reader));
    return true;
}

static bool read_array(struct toml_reader *reader, struct toml *array) {
    array->type = TOML_ARRAY;
    do {
        if (!skip_lines(reader)) {
            return false;
        }
        if (toml_peek(reader) == ']') {
            break;
        }
        struct toml *item = add_child(reader, array, (struct span){0}, TOML_WRITTEN_WHOLE);
        if (!item || !read_value(reader, item) || !skip_lines(reader)) {
            return false;
        }
    } while (span_take(&reader->rest, ","));
    return span_take(&reader->rest, "]") || toml_fail(reader, "expected , or ] in the array");
}

static bool read_value(struct toml_reader *reader, struct toml *value) {
    struct span start = reader->rest;
    bool is_read = false;
    if (span_take(&reader->rest, "{")) {
        is_read = read_inline_table(reader, value);
    } else if (span_take(&reader->rest, "[")) {
        is_read = read_array(reader, value);
    } else if (toml_peek(reader) == '"' || toml_peek(reader) == '\'') {
        value->type = TOML_STRING;
        is_read = toml_read_string(reader, &value->string);
    } else {
        is_read = toml_read_scalar(reader, value);
    }
    value->source = text_since(reader, start);
    return is_read;
}

static struct toml *open_table(struct toml_reader *reader, struct toml *parent, struct span key) {
    struct toml *table = *member_link(parent, key);
    if (!table) {
        return add_child(reader, parent, key, TOML_FROM_HEADER);
    }
    if (table->origin != TOML_IMPLIED) {
        return refuse_redefinition(reader, key);
    }
    table->origin = TOML_FROM_HEADER;
    table->line = reader->line;
    return table;
}

static struct toml *open_array_item(struct toml_reader *reader, struct toml *parent,
                                    struct span key) {
    struct toml *array = *member_link(parent, key);
    if (array && (array->type != TOML_ARRAY || array->origin != TOML_FROM_HEADER)) {
        return refuse_redefinition(reader, key);
    }
    array = array ? array : add_child(reader, parent, key, TOML_FROM_HEADER);
    if (!array) {
        return NULL;
    }
    array->type = TOML_ARRAY;
    return add_child(reader, array, (struct span){0}, TOML_FROM_HEADER);
}

/* Reads [key] or [[key]], after its first bracket. */
static struct toml *read_header(struct toml_reader *reader, struct toml *root) {
    bool is_array = span_take(&reader->rest, "[");
    struct span key = {0};
    struct toml *parent = read_key(reader, root, TOML_IMPLIED, &key);
    if (!parent) {
        return NULL;
    }
    if (!span_take(&reader->rest, is_array ? "]]" : "]")) {
        toml_fail(reader, is_array ? "expected ]] after the name" : "expected ] after the name");
        return NULL;
    }
    return is_array ? open_array_item(reader, parent, key) : open_table(reader, parent, key);
}

static bool finish_line(struct toml_reader *reader) {
    toml_skip_blanks(reader);
    if (!toml_skip_comment(reader)) {
        return false;
    }
    if (!reader->rest.size || toml_take_newline(reader)) {
        return true;
    }
    return toml_fail(reader, toml_peek(reader) == '\r' ? "end lines with LF or CRLF, not CR alone"
                                                       : "expected the end of the line");
}

static bool read_document(struct toml_reader *reader, struct toml *root) {
    struct toml *section = root;
    while (reader->rest.size) {
        struct span start = reader->rest;
        struct toml *defined = NULL;
        toml_skip_blanks(reader);
        char first = toml_peek(reader);
        if (reader->rest.size && first != '#' && first != '\n' && first != '\r') {
            bool is_header = span_take(&reader->rest, "[");
            defined = is_header ? read_header(reader, root) : read_pair(reader, section);
            if (!defined) {
                return false;
            }
            section = is_header ? defined : section;
        }
        if (!finish_line(reader)) {
            return false;
        }
        if (defined) {
            defined->statement = text_since(reader, start);
        }
    }
    return true;
}

/* Text pasted from a web page fails for reasons that the grammar's own words would hide. */
static const char *plain_cause(const struct toml_reader *reader) {
    if (span_starts(reader->rest, "\xc2\xa0")) {
        return "a no-break space (U+00A0): replace it with a plain space";
    }
    return span_starts(reader->rest, "```") ? "a Markdown fence: remove the line" : reader->fault;
}

static int describe_fault(const struct toml_reader *reader, const char *file_name,
                          struct error *error) {
    if (!reader->fault_key.data) {
        return error_set(error, SQLITE_ERROR, "%s:%d: %s", file_name, reader->line,
                         plain_cause(reader));
    }
    struct buffer key = {0};
    utf8_add_printable(&key, utf8_prefix(reader->fault_key, LONGEST_QUOTED_KEY));
    int code = key.failed ? error_no_memory(error)
                          : error_set(error, SQLITE_ERROR, "%s:%d: '%s' %s", file_name,
                                      reader->line, buffer_text(&key), reader->fault);
    buffer_free(&key);
    return code;
}

int toml_parse(struct arena *arena, struct span text, const char *file_name, struct toml **root,
               struct error *error) {
    *root = NULL;
    if (text.size > TOML_MAX_SIZE) {
        return error_set(error, SQLITE_TOOBIG, "%s: larger than the limit of 1 MB", file_name);
    }
    if (text.size && memchr(text.data, 0, span_head(text, 2).size)) {
        return error_set(
            error, SQLITE_ERROR,
            "%s:1: a NUL byte, as in UTF-16 without a byte order mark: save the file as UTF-8",
            file_name);
    }
    struct toml *document = arena_alloc(arena, sizeof *document);
    if (!document) {
        return error_no_memory(error);
    }
    *document = (struct toml){.type = TOML_TABLE, .origin = TOML_FROM_HEADER, .line = 1};
    span_take(&text, "\xef\xbb\xbf");

    struct toml_reader reader = {.arena = arena, .rest = text, .line = 1};
    bool is_read = read_document(&reader, document);
    bool no_memory = arena->failed || reader.scratch.failed;
    buffer_free(&reader.scratch);
    if (no_memory) {
        return error_no_memory(error);
    }
    if (!is_read) {
        return describe_fault(&reader, file_name, error);
    }
    *root = document;
    return SQLITE_OK;
}

size_t toml_count(const struct toml *container) {
    size_t count = 0;
    for (const struct toml *child = container->first; child; child = child->next) {
        count++;
    }
    return count;
}
