#include "lessons/signals.h"

#include "base/json.h"
#include "classify/volatile.h"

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

static bool read_flag(const struct json *object, const char *key) {
    return json_is_true(json_member(object, key));
}

static int redact_texts(struct arena *arena, const char **const *texts, size_t count,
                        struct error *error) {
    int code = SQLITE_OK;
    for (size_t i = 0; i < count && code == SQLITE_OK; i++) {
        if (*texts[i]) {
            struct buffer clean = {0};
            code = sanitize(span_of(*texts[i]), &clean, error);
            *texts[i] = arena_take(arena, &clean).data;
        }
    }
    return code;
}

int diagnostic_redact(struct arena *arena, struct diagnostic *diagnostic, struct error *error) {
    struct pattern *pattern = &diagnostic->pattern;
    const char **texts[] = {&diagnostic->evaluator, &diagnostic->file,    &diagnostic->code,
                            &diagnostic->message,   &diagnostic->test,    &pattern->id,
                            &pattern->category,     &pattern->description};
    return redact_texts(arena, texts, COUNT_OF(texts), error);
}

static void keep_pattern(struct arena *arena, struct pattern *pattern) {
    pattern->id = arena_copy(arena, span_of(pattern->id));
    pattern->category = arena_copy(arena, span_of(pattern->id ? pattern->category : NULL));
    pattern->description = arena_copy(arena, span_of(pattern->id ? pattern->description : NULL));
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
                       struct diagnostic *error) {
    const char *own_evaluator = read_text(reader, object, "evaluator");
    const char *fingerprint = read_text(reader, object, "fingerprint");
    int stage = read_number(reader, object, "stage");
    *error = (struct diagnostic){
        .evaluator = own_evaluator ? own_evaluator : evaluator,
        .file = read_text(reader, object, "file"),
        .line = read_number(reader, object, "line"),
        .column = read_number(reader, object, "column"),
        .code = read_text(reader, object, "code"),
        .message = read_text(reader, object, "message"),
        .test = read_text(reader, object, "test"),
        .is_warning =
            span_is_ignoring_case(span_of(read_text(reader, object, "severity")), "warning"),
        .is_name_only = read_flag(object, "name_only"),
        .is_cut = read_flag(object, "cut"),
        .is_vague = read_flag(object, "vague"),
        .is_misuse = read_flag(object, "misuse"),
        .stage = (enum failure_stage)(stage < STAGE_TESTS ? stage : STAGE_TESTS),
        .pattern = {read_text(reader, object, "pattern_id"), read_text(reader, object, "category"),
                    read_text(reader, object, "description"), read_flag(object, "broad")},
    };
    if (!error->message) {
        refuse(reader, "each error", "an object with a message");
    }
    if (reader->code != SQLITE_OK) {
        return;
    }
    /* An error from reflect_report is named already. Any other is named here, before it is
     * redacted, as the parsers do. */
    struct error_facts facts = {error->evaluator, error->message, error->code, error->test};
    const char *id = error->pattern.id && *error->pattern.id ? error->pattern.id : NULL;
    bool is_named =
        given(object, "stage") && is_fingerprint(fingerprint) &&
        (id ? error->pattern.category && error->pattern.description : !error->pattern.id);
    if (!is_named) {
        reader->code = name_pattern(reader, &facts, id, &error->pattern);
    }
    /* Format 1 took counts into its fingerprints, and old exports still carry those. */
    if (is_named || (is_fingerprint(fingerprint) && !has_count(span_of(error->message)))) {
        memcpy(error->fingerprint, fingerprint, FINGERPRINT_SIZE);
    } else {
        fingerprint_of(&facts, error->fingerprint);
    }
}

static enum verdict read_verdict(struct reader *reader, const struct json *passed) {
    if (!passed) {
        return VERDICT_UNKNOWN;
    }
    struct span word = passed->type == JSON_STRING ? passed->string : passed->source;
    if (span_is_ignoring_case(word, "true") || span_is(word, "1")) {
        return VERDICT_PASSED;
    }
    if (!span_is_ignoring_case(word, "false") && !span_is(word, "0")) {
        refuse(reader, "passed", "true, false or null");
    }
    return VERDICT_FAILED;
}

/* Returns the report's diagnostics, for the caller to change. */
static struct diagnostic *read_report(struct reader *reader, const struct json *object,
                                      struct report *report) {
    const struct json *errors = given(object, "errors");
    struct diagnostic *list = arena_alloc(reader->arena, json_count(errors) * sizeof *list);
    *report = (struct report){
        .evaluator = read_text(reader, object, "evaluator"),
        .verdict = read_verdict(reader, given(object, "passed")),
        .summary = read_text(reader, object, "summary"),
        .diagnostics = list,
        .is_recognised = read_flag(object, "recognised"),
        .is_complete = read_flag(object, "complete"),
        .ran_no_test = read_flag(object, "ran_no_test"),
        .is_silent = read_flag(object, "silent"),
    };
    if (!report->evaluator) {
        refuse(reader, "each signal", "an object with an evaluator");
    }
    if (errors && errors->type != JSON_ARRAY) {
        refuse(reader, "errors", "an array");
    }
    for (const struct json *error = json_items(errors); error && list && reader->code == SQLITE_OK;
         error = error->next) {
        read_error(reader, error, report->evaluator, &list[report->count++]);
    }
    return list;
}

static void read_signal(struct reader *reader, const struct json *object, struct report *signal) {
    struct diagnostic *errors = read_report(reader, object, signal);
    const char **texts[] = {&signal->evaluator, &signal->summary};
    if (reader->code == SQLITE_OK) {
        reader->code = redact_texts(reader->arena, texts, COUNT_OF(texts), reader->error);
    }
    for (size_t i = 0; errors && i < signal->count && reader->code == SQLITE_OK; i++) {
        reader->code = diagnostic_redact(reader->arena, &errors[i], reader->error);
    }
}

int report_read(struct session *session, struct arena *arena, struct span json,
                struct report *report, struct error *error) {
    struct json *root = NULL;
    int code = json_parse(arena, json, &root, error);
    if (code != SQLITE_OK) {
        return error_set(error, code, "report: %s", error->message);
    }
    struct reader reader = {session, arena, error, SQLITE_OK, 0};
    read_report(&reader, root, report);
    bool is_ours = reader.code != SQLITE_ERROR && json_member(root, "complete");
    return is_ours ? reader.code
                   : error_set(error, SQLITE_ERROR, "report must come from reflect_report()");
}

static void add_cause(struct signals *signals, const struct diagnostic *error) {
    for (size_t i = 0; i < signals->cause_count; i++) {
        if (strcmp(signals->causes[i]->fingerprint, error->fingerprint) == 0) {
            return;
        }
    }
    signals->causes[signals->cause_count++] = error;
}

static void find_causes(struct signals *signals, bool takes_warnings) {
    for (size_t i = 0; i < signals->count; i++) {
        const struct report *signal = &signals->items[i];
        bool has_passed = signal->verdict == VERDICT_PASSED;
        for (size_t j = 0; j < signal->count && signals->cause_count < MOST_CAUSES; j++) {
            if (signal->diagnostics[j].is_warning ? takes_warnings : !has_passed) {
                add_cause(signals, &signal->diagnostics[j]);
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
    signals->items = arena_alloc(arena, (is_array ? json_count(root) : 1) * sizeof(struct report));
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

void signals_add_json(struct buffer *out, const struct signals *signals) {
    buffer_add_char(out, '[');
    for (size_t i = 0; i < signals->count; i++) {
        json_add_comma(out);
        report_add_stored(out, &signals->items[i]);
    }
    buffer_add_char(out, ']');
}
