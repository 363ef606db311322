#include "sharing/functions.h"

#include "base/json.h"
#include "lessons/tags.h"
#include "sharing/cycles.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 4 };

struct call {
    struct span arguments[MOST_ARGUMENTS];
    struct arena arena;
    struct buffer result;
};

/* NULL when the first argument is not JSON. */
static struct json *parse_argument(struct call *call) {
    struct json *root = NULL;
    struct error ignored;
    if (json_parse(&call->arena, call->arguments[0], &root, &ignored) == SQLITE_NOMEM) {
        call->arena.failed = true;
    }
    return root;
}

/* shared_hash(text) */
static void hash(struct call *call) {
    buffer_printf(&call->result, "%016" PRIx64, span_hash(call->arguments[0]));
}

/* How much of the text is one of the folders in the later arguments, with its slash. */
static size_t folder_size(const struct call *call, struct span text) {
    size_t longest = 0;
    for (size_t i = 1; i < MOST_ARGUMENTS; i++) {
        struct span folder = call->arguments[i];
        if (folder.size > 1 && folder.size >= longest &&
            span_same(span_head(text, folder.size), folder) &&
            span_starts(span_from(text, folder.size), "/")) {
            longest = folder.size + 1;
        }
    }
    return longest;
}

static void add_relative(const struct call *call, struct buffer *out, struct span text) {
    size_t copied = 0;
    for (size_t i = 0; i < text.size; i++) {
        bool starts_path = text.data[i] == '/' && i >= copied &&
                           (i == 0 || strchr(" \t\n\"'`([<=,", text.data[i - 1]));
        size_t size = starts_path ? folder_size(call, span_from(text, i)) : 0;
        if (size) {
            buffer_add(out, span_from(span_head(text, i), copied));
            copied = i + size;
        }
    }
    buffer_add(out, span_from(text, copied));
}

/* shared_text(text, folder...): paths in those folders become relative. */
static void relative_text(struct call *call) {
    add_relative(call, &call->result, call->arguments[0]);
}

static void add_error_member(struct call *call, const struct json *error, const char *key) {
    const struct json *value = json_member(error, key);
    json_add_key(&call->result, key);
    if (json_has_type(value, JSON_STRING)) {
        struct buffer text = {0};
        add_relative(call, &text, value->string);
        json_add_string(&call->result, arena_take(&call->arena, &text));
    } else if (json_has_type(value, JSON_NUMBER)) {
        buffer_add(&call->result, value->source);
    } else {
        buffer_add_text(&call->result, strcmp(key, "severity") == 0 ? "\"error\"" : "null");
    }
}

/* shared_errors(json, folder...): a signal's errors with the same keys in the same order, whichever
 * version stored them, and with relative paths. */
static void errors(struct call *call) {
    static const char *const keys[] = {"file",     "line", "column",     "code",       "message",
                                       "severity", "test", "pattern_id", "fingerprint"};
    buffer_add_char(&call->result, '[');
    for (const struct json *error = json_items(parse_argument(call)); error; error = error->next) {
        json_add_comma(&call->result);
        buffer_add_char(&call->result, '{');
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            add_error_member(call, error, keys[i]);
        }
        buffer_add_char(&call->result, '}');
    }
    buffer_add_char(&call->result, ']');
}

/* shared_tags(json): the tags as a write would store them. */
static void plain_tags(struct call *call) {
    struct tags tags = {0};
    tags_add_stored(&tags, &call->arena, call->arguments[0]);
    tags_add_json(&call->result, &tags);
}

static int compare_tags(const void *left, const void *right) {
    const struct tag *a = left;
    const struct tag *b = right;
    int order = strcmp(a->folded, b->folded);
    return order ? order : strcmp(a->text, b->text);
}

/* shared_tag_union(lists): sorted, with the least spelling of each tag. */
static void tag_union(struct call *call) {
    struct tags all = {0};
    for (const struct json *list = json_items(parse_argument(call)); list; list = list->next) {
        struct tags tags = {0};
        tags_add_stored(&tags, &call->arena, list->source);
        for (size_t i = 0; i < tags.count; i++) {
            struct tag *items = arena_extend(&call->arena, all.items, all.count, sizeof *items);
            if (!items) {
                return;
            }
            items[all.count++] = tags.items[i];
            all.items = items;
        }
    }
    if (all.count) {
        qsort(all.items, all.count, sizeof *all.items, compare_tags);
    }
    struct tags distinct = {all.items, 0};
    for (size_t i = 0; i < all.count; i++) {
        if (!i || strcmp(all.items[i].folded, distinct.items[distinct.count - 1].folded) != 0) {
            distinct.items[distinct.count++] = all.items[i];
        }
    }
    tags_add_json(&call->result, &distinct);
}

/* shared_cycle_heads(successors) */
static void cycle_heads(struct call *call) {
    cycles_add_heads(&call->result, &call->arena, parse_argument(call));
}

static const struct function {
    const char *name;
    void (*run)(struct call *call);
} functions[] = {
    {"shared_hash", hash},           {"shared_text", relative_text},
    {"shared_errors", errors},       {"shared_tags", plain_tags},
    {"shared_tag_union", tag_union}, {"shared_cycle_heads", cycle_heads},
};

static void dispatch(sqlite3_context *context, int count, sqlite3_value **values) {
    struct call call = {0};
    for (int i = 0; i < count && i < MOST_ARGUMENTS; i++) {
        call.arguments[i] = span_of((const char *)sqlite3_value_text(values[i]));
    }
    ((const struct function *)sqlite3_user_data(context))->run(&call);
    if (call.arena.failed || call.result.failed) {
        sqlite3_result_error_nomem(context);
    } else {
        sqlite3_result_text64(context, buffer_text(&call.result), call.result.size,
                              SQLITE_TRANSIENT, SQLITE_UTF8);
    }
    buffer_free(&call.result);
    arena_free(&call.arena);
}

int sharing_functions_add(sqlite3 *db, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        int code = sqlite3_create_function(db, functions[i].name, -1,
                                           SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                           (void *)&functions[i], dispatch, NULL, NULL);
        if (code != SQLITE_OK) {
            return error_from_db(error, code, db);
        }
    }
    return SQLITE_OK;
}
