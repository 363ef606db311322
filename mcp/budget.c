#include "budget.h"

#include "base/utf8.h"
#include "parse/parse.h"

enum { MOST_ITEMS = 2000, TEXT_PER_ITEM = 50, MOST_KINDS = 12 };

struct cut {
    struct buffer *out;
    size_t end; /* writing stops here, as this cut is then known to be too light */
    size_t items;
    struct {
        const char *name;
        size_t count;
    } omitted[MOST_KINDS];
};

static void count_omitted(struct cut *cut, const char *name, size_t count) {
    for (size_t i = 0; i < MOST_KINDS && count; i++) {
        if (!cut->omitted[i].name || strcmp(cut->omitted[i].name, name) == 0) {
            cut->omitted[i].name = name;
            cut->omitted[i].count += count;
            return;
        }
    }
}

static void add_text(struct cut *cut, struct span text, const char *key) {
    size_t longest = (cut->items + 1) * TEXT_PER_ITEM;
    /* A whole message keeps its fingerprint when the signal is passed back. */
    if (strcmp(key, "message") == 0 && cut->items > 1) {
        longest += MAX_MESSAGE_SIZE;
    }
    struct span kept = utf8_prefix(text, longest);
    json_add_string(cut->out, kept);
    if (kept.size < text.size && !cut->out->failed) {
        buffer_truncate(cut->out, cut->out->size - 1);
        buffer_add_text(cut->out, "…\"");
        count_omitted(cut, "text_bytes", text.size - kept.size);
    }
}

static void add_value(struct cut *cut, const struct json *value, const char *key);

static void add_children(struct cut *cut, const struct json *parent, const char *key) {
    bool is_cut = parent->type == JSON_ARRAY && strcmp(key, "signals") != 0;
    size_t count = 0;
    for (const struct json *child = parent->first; child && cut->out->size <= cut->end;
         child = child->next) {
        if (is_cut && count++ == cut->items) {
            count_omitted(cut, key, json_count(parent) - cut->items);
            break;
        }
        if (child->key) {
            json_add_key(cut->out, child->key);
        } else {
            json_add_comma(cut->out);
        }
        add_value(cut, child, child->key ? child->key : key);
    }
}

static void add_value(struct cut *cut, const struct json *value, const char *key) {
    if (value->type == JSON_STRING) {
        add_text(cut, value->string, key);
    } else if (value->type == JSON_ARRAY || value->type == JSON_OBJECT) {
        buffer_add_text(cut->out, value->type == JSON_ARRAY ? "[" : "{");
        add_children(cut, value, key);
        buffer_add_text(cut->out, value->type == JSON_ARRAY ? "]" : "}");
    } else {
        json_add_value(cut->out, value);
    }
}

static void add_cut_result(struct cut *cut, const struct json *result) {
    buffer_add_char(cut->out, '{');
    add_children(cut, result, "");
    buffer_add_text(cut->out, ",\"omitted\":{");
    for (size_t i = 0; i < MOST_KINDS && cut->omitted[i].name; i++) {
        json_add_key(cut->out, cut->omitted[i].name);
        buffer_printf(cut->out, "%zu", cut->omitted[i].count);
    }
    buffer_add_text(cut->out, "}}");
}

bool budget_allows(struct span json, size_t budget) {
    size_t size = json.size;
    for (size_t i = 0; i < json.size && size <= budget; i++) {
        size += json.data[i] == '"' || json.data[i] == '\\';
    }
    return size <= budget;
}

void budget_add_result(struct buffer *out, const struct json *result, size_t budget,
                       size_t omitted_errors) {
    size_t start = out->size;
    json_add_value(out, result);
    for (size_t items = MOST_ITEMS;
         items > 0 && !budget_allows(span_from(buffer_span(out), start), budget);
         items -= 1 + items / 10) {
        buffer_truncate(out, start);
        struct cut cut = {.out = out, .end = items > 1 ? start + budget : SIZE_MAX, .items = items};
        count_omitted(&cut, "errors", omitted_errors);
        add_cut_result(&cut, result);
    }
}
