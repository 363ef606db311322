#include "redact/redact.h"

#include "base/json.h"
#include "base/utf8.h"

int sanitize(struct span text, struct buffer *out, struct error *error) {
    /* Escapes go first, since one inside a secret would hide it. */
    struct buffer printable = {0};
    utf8_add_printable(&printable, text);
    int code =
        printable.failed ? error_no_memory(error) : redact(buffer_span(&printable), out, error);
    buffer_free(&printable);
    return code;
}

static int sanitize_strings(struct arena *arena, struct json *value, struct error *error) {
    int code = SQLITE_OK;
    if (value->type == JSON_STRING) {
        struct buffer clean = {0};
        code = sanitize(value->string, &clean, error);
        value->string = arena_take(arena, &clean);
    }
    for (struct json *child = value->first; child && code == SQLITE_OK; child = child->next) {
        if (child->key) {
            struct buffer key = {0};
            utf8_add_printable(&key, span_of(child->key));
            const char *printable = arena_take(arena, &key).data;
            child->key = printable ? printable : "";
        }
        code = sanitize_strings(arena, child, error);
    }
    return arena->failed ? error_no_memory(error) : code;
}

int sanitize_json(struct span json, struct buffer *out, struct error *error) {
    struct arena arena = {0};
    struct json *root = NULL;
    int code = json_parse(&arena, json, &root, error);
    if (code == SQLITE_OK) {
        code = sanitize_strings(&arena, root, error);
        json_add_value(out, root);
    } else if (code != SQLITE_NOMEM) {
        code = sanitize(json, out, error);
    }
    arena_free(&arena);
    return code;
}
