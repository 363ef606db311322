#include "lessons/tags.h"

#include "base/json.h"
#include "text/words.h"

static bool has(const struct tags *tags, const char *folded) {
    for (size_t i = 0; i < tags->count; i++) {
        if (strcmp(tags->items[i].folded, folded) == 0) {
            return true;
        }
    }
    return false;
}

void tags_add(struct tags *tags, struct arena *arena, struct span text) {
    text = span_trim(text);
    struct buffer folded = {0};
    words_fold(&folded, text);
    struct tag tag = {arena_copy(arena, text), arena_take(arena, &folded).data};
    if (arena->failed || !text.size || has(tags, tag.folded)) {
        return;
    }
    struct tag *items = arena_extend(arena, tags->items, tags->count, sizeof tag);
    if (items) {
        items[tags->count++] = tag;
        tags->items = items;
    }
}

static int add_checked(struct tags *tags, struct arena *arena, struct span tag,
                       struct error *error) {
    if (tag.size > MAX_TAG_SIZE) {
        return error_set(error, SQLITE_ERROR, "tags: one is longer than %d bytes; shorten it",
                         MAX_TAG_SIZE);
    }
    tags_add(tags, arena, tag);
    return tags->count > MAX_TAGS ? error_set(error, SQLITE_ERROR,
                                              "tags: there are more than %d; pass fewer", MAX_TAGS)
                                  : SQLITE_OK;
}

int tags_add_given(struct tags *tags, struct arena *arena, struct span text, struct error *error) {
    text = span_trim(text);
    int code = SQLITE_OK;
    if (!span_starts(text, "[") && !span_starts(text, "{")) {
        while (text.size && code == SQLITE_OK) {
            code = add_checked(tags, arena, span_take_until(&text, ','), error);
        }
        return code;
    }
    struct json *array = NULL;
    code = json_parse(arena, text, &array, error);
    bool is_valid = json_has_type(array, JSON_ARRAY);
    for (struct json *tag = json_items(array); tag && is_valid && code == SQLITE_OK;
         tag = tag->next) {
        is_valid = tag->type == JSON_STRING;
        code = is_valid ? add_checked(tags, arena, tag->string, error) : code;
    }
    return is_valid || code == SQLITE_NOMEM
               ? code
               : error_set(error, SQLITE_ERROR,
                           "tags must be an array of strings, such as [\"rust\", \"dates\"]");
}

static struct span without_brackets(struct span text) {
    static const char marks[] = "[]{}\"' ";
    while (text.size && strchr(marks, text.data[0])) {
        text = span_from(text, 1);
    }
    while (text.size && strchr(marks, text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

void tags_add_stored(struct tags *tags, struct arena *arena, struct span json) {
    struct json *array = NULL;
    struct error ignored;
    int code = json_parse(arena, json, &array, &ignored);
    arena->failed = arena->failed || code == SQLITE_NOMEM;
    if (code != SQLITE_OK || array->type != JSON_ARRAY) {
        while (json.size) {
            tags_add(tags, arena, without_brackets(span_take_until(&json, ',')));
        }
        return;
    }
    for (struct json *tag = json_items(array); tag; tag = tag->next) {
        tags_add(tags, arena, tag->type == JSON_NUMBER ? tag->source : tag->string);
    }
}

bool tags_include(const struct tags *tags, const struct tags *wanted) {
    for (size_t i = 0; i < wanted->count; i++) {
        if (!has(tags, wanted->items[i].folded)) {
            return false;
        }
    }
    return true;
}

void tags_add_json(struct buffer *out, const struct tags *tags) {
    buffer_add_char(out, '[');
    for (size_t i = 0; i < tags->count; i++) {
        json_add_comma(out);
        json_add_string(out, span_of(tags->items[i].text));
    }
    buffer_add_char(out, ']');
}

struct span tags_mended(struct arena *arena, struct span stored) {
    struct tags tags = {0};
    struct buffer json = {0};
    tags_add_stored(&tags, arena, stored);
    tags_add_json(&json, &tags);
    return arena_take(arena, &json);
}

struct span tags_as_words(const struct tags *tags, struct arena *arena) {
    struct buffer words = {0};
    for (size_t i = 0; i < tags->count; i++) {
        buffer_add_text(&words, tags->items[i].folded);
        buffer_add_char(&words, ' ');
    }
    return arena_take(arena, &words);
}
