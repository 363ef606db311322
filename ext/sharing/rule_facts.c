#include "sharing/rules.h"

#include "lessons/tags.h"
#include "redact/redact.h"

#include <inttypes.h>
#include <time.h>

/* Shaped as a UUID of version 8, which is for ids made in one's own way. */
static const char *id_of(struct arena *arena, struct buffer *words) {
    uint64_t high = span_hash(span_trim(buffer_span(words)));
    struct buffer id = {0};
    buffer_printf(&id, "%08" PRIx64 "-%04" PRIx64 "-8%03" PRIx64 "-8", high >> 32,
                  high >> 16 & 0xffff, high & 0xfff);
    uint64_t low = span_hash(buffer_span(&id)) ^ high;
    buffer_printf(&id, "%03" PRIx64 "-%012" PRIx64, low >> 52, low & 0xffffffffffff);
    return arena_take(arena, &id).data;
}

static void add_given(struct buffer *out, const struct json *rule, const char *key,
                      const char *fallback) {
    const struct json *value = json_member(rule, key);
    json_add_key(out, key);
    if (value && value->type != JSON_NULL) {
        buffer_add(out, value->source);
    } else {
        json_add_string(out, span_of(fallback));
    }
}

/* Dated before anything that a person does, so that a cue once removed stays removed. */
static void add_cue(struct buffer *out, const char *id, const char *cue, struct span value) {
    buffer_printf(out,
                  ",{\"reflect\":2,\"id\":\"%s\",\"kind\":\"cue\",\"created_at\":\"1970-01-01\","
                  "\"cue\":\"%s\",\"value\":%.*s}",
                  id, cue, SPAN_FORMAT(value));
}

/* One value, or an array of them. */
static void add_cues(struct buffer *out, const char *id, const struct json *rule, const char *cue) {
    const struct json *given = json_member(rule, cue);
    bool is_list = json_has_type(given, JSON_ARRAY);
    for (const struct json *value = is_list ? given->first : given; value;
         value = is_list ? value->next : NULL) {
        if (value->type != JSON_NULL && !span_is(value->source, "\"\"")) {
            add_cue(out, id, cue, value->source);
        }
    }
}

static int add_lesson(struct buffer *out, struct arena *arena, const struct json *rule,
                      struct error *error) {
    char now[sizeof "2026-03-14T09:26:53Z"] = "";
    time_t seconds = time(NULL);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    (void)strftime(now, sizeof now, "%Y-%m-%dT%H:%M:%SZ", &parts);
    add_given(out, rule, "lesson", NULL);
    add_given(out, rule, "task", "");
    add_given(out, rule, "critique", NULL);
    add_given(out, rule, "outcome", "success");
    add_given(out, rule, "created_at", now);
    const char *listed = json_text(json_member(rule, "tags"));
    if (!listed) {
        add_given(out, rule, "tags", NULL);
        return SQLITE_OK;
    }
    struct tags tags = {0};
    int code = tags_add_given(&tags, arena, span_of(listed), error);
    json_add_key(out, "tags");
    tags_add_json(out, &tags);
    return code;
}

int rule_as_facts(struct arena *arena, const struct json *rule, struct json **facts,
                  struct error *error) {
    struct buffer words = {0};
    int code = sanitize(span_of(json_text(json_member(rule, "lesson"))), &words, error);
    const char *id = id_of(arena, &words);
    if (code == SQLITE_OK && !span_trim(buffer_span(&words)).size) {
        code = error_set(error, SQLITE_ERROR, "lesson must be a string that is not empty");
    }
    buffer_free(&words);
    if (code != SQLITE_OK) {
        return code;
    }
    struct buffer out = {0};
    buffer_printf(&out, "[{\"reflect\":1,\"id\":\"%s\",\"kind\":\"lesson\"", id);
    code = add_lesson(&out, arena, rule, error);
    buffer_add_char(&out, '}');
    add_cues(&out, id, rule, "files");
    add_cues(&out, id, rule, "guard");
    if (json_is_true(json_member(rule, "always"))) {
        add_cue(&out, id, "always", span_of("null"));
    }
    buffer_add_char(&out, ']');
    struct span text = arena_take(arena, &out);
    return code == SQLITE_OK ? json_parse(arena, text, facts, error) : code;
}
