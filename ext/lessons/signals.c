#include "lessons/signals.h"

#include "base/json.h"

struct reader {
    struct session *session;
    struct arena *arena;
    struct error *error;
    int code; /* the first failure; later steps then do nothing */
    size_t position;
};

static void refuse(struct reader *reader, const char *key, const char *expected) {
    if (reader->code == SQLITE_OK) {
        reader->code = error_set(reader->error, SQLITE_ERROR,
                                 "signals[%zu]: %s must be %s; pass the signals of evaluate_output "
                                 "unchanged",
                                 reader->position, key, expected);
    }
}

/* Null counts as absent. */
static const struct json *given(const struct json *object, const char *key) {
    const struct json *value = json_member(object, key);
    return json_has_type(value, JSON_NULL) ? NULL : value;
}

static const char *read_text(struct reader *reader, const struct json *object, const char *key) {
    const struct json *value = given(object, key);
    if (json_has_type(value, JSON_NUMBER)) { /* as a code may be */
        return arena_copy(reader->arena, value->source);
    }
    if (value && value->type != JSON_STRING) {
        refuse(reader, key, "a string");
    }
    return json_text(value);
}

static int read_number(struct reader *reader, const struct json *object, const char *key) {
    const struct json *value = given(object, key);
    int number = value ? json_int(value, -1) : 0;
    struct span digits = span_of(json_text(value));
    if (digits.data && (!span_take_int(&digits, &number) || digits.size)) {
        number = -1;
    }
    if (number < 0) {
        refuse(reader, key, "a whole number");
    }
    return number;
}

static void keep_sanitized(struct reader *reader, const char **text) {
    if (*text && reader->code == SQLITE_OK) {
        struct buffer clean = {0};
        reader->code = sanitize(span_of(*text), &clean, reader->error);
        *text = arena_take(reader->arena, &clean).data;
    }
}

static void keep_pattern(struct arena *arena, struct pattern *pattern) {
    pattern->id = arena_copy(arena, span_of(pattern->id));
    if (pattern->id) {
        pattern->category = arena_copy(arena, span_of(pattern->category));
        pattern->description = arena_copy(arena, span_of(pattern->description));
    }
}

int pattern_named(struct session *session, struct arena *arena, const char *id,
                  struct pattern *pattern, struct error *error) {
    struct classifier *classifier = NULL;
    int code = session_classifier(session, &classifier, error);
    if (code == SQLITE_OK) {
        code = classifier_find(classifier, id, pattern, error);
    }
    if (code == SQLITE_OK) {
        *pattern = pattern->id ? *pattern : (struct pattern){id, "other", id, false};
        keep_pattern(arena, pattern);
    }
    return code;
}

/* A pattern that the signal names stands, since the parser knew more than the message tells. */
static int name_pattern(struct reader *reader, const struct error_facts *facts, const char *id,
                        struct pattern *pattern) {
    struct classifier *classifier = NULL;
    int code = session_classifier(reader->session, &classifier, reader->error);
    if (code == SQLITE_OK) {
        code = classify(classifier, facts, pattern, reader->error);
    }
    if (code != SQLITE_OK) {
        return code;
    }
    if (id && !span_is(span_of(pattern->id), id)) {
        return pattern_named(reader->session, reader->arena, id, pattern, reader->error);
    }
    keep_pattern(reader->arena, pattern);
    return SQLITE_OK;
}

static bool is_fingerprint(const char *text) {
    return text && strspn(text, "0123456789abcdef") == FINGERPRINT_SIZE - 1 &&
           !text[FINGERPRINT_SIZE - 1];
}

static void read_error(struct reader *reader, const struct json *object, const char *evaluator,
                       struct signal_error *error) {
    const char *own_evaluator = read_text(reader, object, "evaluator");
    const char *severity = read_text(reader, object, "severity");
    const char *pattern_id = read_text(reader, object, "pattern_id");
    const char *fingerprint = read_text(reader, object, "fingerprint");
    *error = (struct signal_error){
        .evaluator = own_evaluator ? own_evaluator : evaluator,
        .file = read_text(reader, object, "file"),
        .line = read_number(reader, object, "line"),
        .column = read_number(reader, object, "column"),
        .code = read_text(reader, object, "code"),
        .message = read_text(reader, object, "message"),
        .test = read_text(reader, object, "test"),
        .is_warning = span_is_ignoring_case(span_of(severity), "warning"),
        .stage = read_number(reader, object, "stage"),
    };
    if (!error->message) {
        refuse(reader, "each error", "an object with a message");
    }
    keep_sanitized(reader, &pattern_id);
    if (reader->code != SQLITE_OK) {
        return;
    }
    /* Named before redaction, as the parsers do. */
    struct error_facts facts = {error->evaluator, error->message, error->code, error->test};
    reader->code = name_pattern(reader, &facts, pattern_id && *pattern_id ? pattern_id : NULL,
                                &error->pattern);
    if (is_fingerprint(fingerprint)) {
        memcpy(error->fingerprint, fingerprint, FINGERPRINT_SIZE);
    } else {
        fingerprint_of(&facts, error->fingerprint);
    }
    const char **texts[] = {&error->evaluator, &error->file, &error->code, &error->message,
                            &error->test};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        keep_sanitized(reader, texts[i]);
    }
}

static const char *read_verdict(struct reader *reader, const struct json *passed) {
    if (!passed) {
        return "null";
    }
    struct span word = passed->type == JSON_STRING ? passed->string : passed->source;
    if (span_is_ignoring_case(word, "true") || span_is(word, "1")) {
        return "true";
    }
    if (!span_is_ignoring_case(word, "false") && !span_is(word, "0")) {
        refuse(reader, "passed", "true, false or null");
    }
    return "false";
}

static void read_signal(struct reader *reader, const struct json *object, struct signal *signal) {
    const struct json *errors = given(object, "errors");
    signal->evaluator = read_text(reader, object, "evaluator");
    signal->passed = read_verdict(reader, given(object, "passed"));
    signal->summary = read_text(reader, object, "summary");
    if (!signal->evaluator) {
        refuse(reader, "each signal", "an object with an evaluator");
    }
    if (errors && errors->type != JSON_ARRAY) {
        refuse(reader, "errors", "an array");
    }
    signal->errors = arena_alloc(reader->arena, json_count(errors) * sizeof *signal->errors);
    for (const struct json *error = json_items(errors);
         error && signal->errors && reader->code == SQLITE_OK; error = error->next) {
        read_error(reader, error, signal->evaluator, &signal->errors[signal->error_count++]);
    }
    keep_sanitized(reader, &signal->evaluator);
    keep_sanitized(reader, &signal->summary);
}

static void add_cause(struct signals *signals, const struct signal_error *error) {
    for (size_t i = 0; i < signals->cause_count; i++) {
        if (strcmp(signals->causes[i]->fingerprint, error->fingerprint) == 0) {
            return;
        }
    }
    signals->causes[signals->cause_count++] = error;
}

static void find_causes(struct signals *signals, bool takes_warnings) {
    for (size_t i = 0; i < signals->count; i++) {
        const struct signal *signal = &signals->items[i];
        bool has_passed = strcmp(signal->passed, "true") == 0;
        for (size_t j = 0; j < signal->error_count && signals->cause_count < MOST_CAUSES; j++) {
            if (signal->errors[j].is_warning ? takes_warnings : !has_passed) {
                add_cause(signals, &signal->errors[j]);
            }
        }
    }
}

int signals_read(struct session *session, struct arena *arena, struct span json,
                 struct signals *signals, struct error *error) {
    *signals = (struct signals){0};
    if (json.size > MAX_SIGNALS_SIZE) {
        return error_set(error, SQLITE_ERROR, "signals is longer than %d bytes; pass fewer errors",
                         MAX_SIGNALS_SIZE);
    }
    if (!span_trim(json).size) {
        return SQLITE_OK;
    }
    struct json *root = NULL;
    int code = json_parse(arena, json, &root, error);
    if (code != SQLITE_OK) {
        return error_set(error, code, "signals: %s", error->message);
    }
    bool is_array = root->type == JSON_ARRAY;
    signals->items = arena_alloc(arena, (is_array ? json_count(root) : 1) * sizeof(struct signal));
    struct reader reader = {session, arena, error, SQLITE_OK, 0};
    for (const struct json *item = is_array ? root->first : root;
         item && !arena->failed && reader.code == SQLITE_OK; item = item->next) {
        reader.position = signals->count++;
        read_signal(&reader, item, &signals->items[reader.position]);
    }
    if (arena->failed || reader.code != SQLITE_OK) {
        return arena->failed ? error_no_memory(error) : reader.code;
    }
    find_causes(signals, false);
    if (!signals->cause_count) {
        find_causes(signals, true);
    }
    return SQLITE_OK;
}

static void add_error(struct buffer *out, const struct signal_error *error) {
    json_add_comma(out);
    buffer_add_char(out, '{');
    json_add_member(out, "file", error->file);
    json_add_position(out, "line", error->line);
    json_add_position(out, "column", error->column);
    json_add_member(out, "code", error->code);
    json_add_member(out, "message", error->message);
    json_add_member(out, "severity", error->is_warning ? "warning" : "error");
    json_add_member(out, "test", error->test);
    json_add_member(out, "pattern_id", error->pattern.id);
    json_add_member(out, "fingerprint", error->fingerprint);
    buffer_add_char(out, '}');
}

void signals_add_json(struct buffer *out, const struct signals *signals) {
    buffer_add_char(out, '[');
    for (size_t i = 0; i < signals->count; i++) {
        const struct signal *signal = &signals->items[i];
        json_add_comma(out);
        buffer_add_char(out, '{');
        json_add_member(out, "evaluator", signal->evaluator);
        json_add_member(out, "summary", signal->summary ? signal->summary : "");
        buffer_printf(out, ",\"passed\":%s,\"errors\":[", signal->passed);
        for (size_t j = 0; j < signal->error_count; j++) {
            add_error(out, &signal->errors[j]);
        }
        buffer_add_text(out, "]}");
    }
    buffer_add_char(out, ']');
}
