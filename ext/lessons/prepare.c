#include "lessons/prepare.h"

#include "base/json.h"
#include "lessons/duplicates.h"
#include "lessons/tags.h"
#include "lessons/terms.h"
#include "recall/candidates.h"

enum {
    SEARCHABLE_ERRORS = 3,
    IMPORT_LENIENCE = 16, /* redaction can lengthen a text, and 0.1 had no limits */
};

static const struct text_rule {
    enum lesson_input input;
    const char *name;
    size_t longest;
    bool is_required;
} text_rules[] = {
    {INPUT_ID, "id", MAX_NAME_SIZE, false},
    {INPUT_TASK, "task", MAX_FIELD_SIZE, true},
    {INPUT_CRITIQUE, "critique", MAX_FIELD_SIZE, true},
    {INPUT_LESSON, "lesson", MAX_FIELD_SIZE, true},
    {INPUT_OUTCOME, "outcome", MAX_NAME_SIZE, true},
    {INPUT_DRAFT, "draft", MAX_DRAFT_SIZE, false},
    {INPUT_SUPERSEDES, "supersedes", MAX_NAME_SIZE, false},
    {INPUT_PATTERN_ID, "pattern_id", MAX_NAME_SIZE, false},
    {INPUT_PROJECT, "project", MAX_NAME_SIZE, false},
};

struct preparation {
    const struct search *search;
    struct span inputs[INPUT_COUNT];
    enum lesson_purpose purpose;
    struct prepared_lesson *prepared;
    struct span *values;
    struct tags tags;
    struct span messages[SEARCHABLE_ERRORS];
};

static struct span keep(const struct search *search, struct span text) {
    const char *copy = arena_copy(search->arena, text);
    return (struct span){copy, copy ? text.size : 0};
}

static int keep_sanitized(const struct search *search, struct span text, struct span *clean) {
    struct buffer buffer = {0};
    int code = sanitize(text, &buffer, search->error);
    *clean = arena_take(search->arena, &buffer);
    return code;
}

/* Finds the lesson that this one replaces, or what has replaced that since, and takes from it what
 * the write leaves out. */
static int inherit(struct preparation *work) {
    static const char sql[] =
        "WITH RECURSIVE later (id) AS (SELECT id FROM reflect_find(?1, true) UNION"
        " SELECT superseded_by FROM later CROSS JOIN reflections USING (id))"
        " SELECT task_description, critique, outcome, reflect_tags(tags), id, seq"
        " FROM later CROSS JOIN reflections r USING (id)"
        " WHERE NOT EXISTS (SELECT 1 FROM reflections WHERE id = r.superseded_by)";
    static const enum lesson_input inherited[] = {INPUT_TASK, INPUT_CRITIQUE, INPUT_OUTCOME,
                                                  INPUT_TAGS};
    const struct search *search = work->search;
    struct span *inputs = work->inputs;
    if (!inputs[INPUT_SUPERSEDES].size) {
        return SQLITE_OK;
    }
    struct text_rows rows;
    int code = search_rows(search, sql, &rows, inputs[INPUT_SUPERSEDES].data);
    if (code != SQLITE_OK || !rows.count) {
        return code != SQLITE_OK
                   ? code
                   : error_set(search->error, SQLITE_ERROR,
                               "supersedes: no lesson has that id; pass one from similar or a "
                               "recall");
    }
    const struct span *cell = rows.cells;
    for (size_t i = 0; i < COUNT_OF(inherited); i++, cell++) {
        struct span given = span_trim(inputs[inherited[i]]);
        if (!given.size || (inherited[i] == INPUT_TAGS && span_is(given, "[]"))) {
            inputs[inherited[i]] = *cell;
        }
    }
    inputs[INPUT_SUPERSEDES] = cell[0];
    struct candidate *old = NULL;
    code = candidate_read(search, &(struct candidate_filter){0}, NULL, text_number(cell[1]), &old);
    if (code == SQLITE_OK && old && old->is_foreign) {
        return error_set(search->error, SQLITE_ERROR,
                         "supersedes: that lesson is another project's; store yours without it");
    }
    return code;
}

static int read_texts(struct preparation *work) {
    struct error *error = work->search->error;
    int code = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(text_rules) && code == SQLITE_OK; i++) {
        const struct text_rule *rule = &text_rules[i];
        struct span text = work->inputs[rule->input];
        size_t longest = rule->longest * (work->purpose == PURPOSE_IMPORT ? IMPORT_LENIENCE : 1);
        if (!text.data && rule->is_required) {
            code = error_set(error, SQLITE_ERROR, "%s is required", rule->name);
        } else if (text.size > longest) {
            code = error_set(error, SQLITE_ERROR, "%s is longer than %zu bytes; shorten it",
                             rule->name, longest);
        } else if (text.size || rule->is_required || rule->input == INPUT_DRAFT) {
            code = keep_sanitized(work->search, text, &work->values[rule->input]);
        }
    }
    if (code == SQLITE_OK && work->purpose != PURPOSE_IMPORT &&
        !span_trim(work->values[INPUT_LESSON]).size) {
        return error_set(error, SQLITE_ERROR, "lesson is empty; say what to do next time");
    }
    return code;
}

static int read_outcome(struct preparation *work) {
    static const char *const outcomes[] = {"success", "failure", "partial"};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (span_is_ignoring_case(span_trim(work->values[INPUT_OUTCOME]), outcomes[i])) {
            work->values[INPUT_OUTCOME] = span_of(outcomes[i]);
            return SQLITE_OK;
        }
    }
    return error_set(work->search->error, SQLITE_ERROR,
                     "outcome must be success, failure or partial");
}

static int read_tags(struct preparation *work) {
    const struct search *search = work->search;
    struct tags given = {0};
    int code = tags_add_given(&given, search->arena, work->inputs[INPUT_TAGS], search->error);
    for (size_t i = 0; i < given.count && code == SQLITE_OK; i++) {
        struct span clean;
        code = keep_sanitized(search, span_of(given.items[i].text), &clean);
        tags_add(&work->tags, search->arena, clean);
    }
    return code;
}

static int fill_defaults(struct preparation *work) {
    struct session *session = work->search->session;
    if (!work->values[INPUT_ID].data && work->purpose != PURPOSE_CHECK) {
        char id[UUID_TEXT_SIZE];
        uuid7_next(&session->clock, id);
        work->values[INPUT_ID] = keep(work->search, span_of(id));
    }
    if (!work->values[INPUT_PROJECT].data) {
        work->values[INPUT_PROJECT] = span_of(session->project);
        work->prepared->is_at_home = session->is_at_home;
    }
    work->prepared->lesson_id = work->values[INPUT_ID];
    return SQLITE_OK;
}

/* Checks the id against the store, and puts the time in the stored form. */
static int check_with_store(struct preparation *work) {
    static const char sql[] =
        "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', iif(?1 GLOB '*[^0-9.]*' = 0, NULL,"
        " coalesce(?1, 'now'))), (SELECT 1 FROM lesson_writes WHERE write_id = ?2)";
    const struct search *search = work->search;
    struct text_rows rows;
    int code = search_rows(search, sql, &rows, work->inputs[INPUT_CREATED_AT].data,
                           work->values[INPUT_ID].data);
    if (code != SQLITE_OK) {
        return code;
    }
    work->values[INPUT_CREATED_AT] = rows.cells[0];
    if (!rows.cells[0].data) {
        return error_set(search->error, SQLITE_ERROR,
                         "created_at must be a time such as 2026-03-14T09:26:53Z");
    }
    return rows.cells[1].data ? error_set(search->error, SQLITE_CONSTRAINT, "id is already in use")
                              : SQLITE_OK;
}

static void add_link(struct buffer *links, const char *fingerprint, const char *message,
                     const struct pattern *pattern) {
    json_add_comma(links);
    buffer_add_char(links, '{');
    json_add_member(links, "fingerprint", fingerprint);
    json_add_member(links, "message", message);
    if (pattern->id) {
        json_add_member(links, "pattern_id", pattern->id);
        json_add_member(links, "category", pattern->category);
        json_add_member(links, "description", pattern->description);
    }
    buffer_add_char(links, '}');
}

static int read_signals(struct preparation *work) {
    const struct search *search = work->search;
    struct signals signals;
    int code = signals_read(search->session, search->arena, work->inputs[INPUT_SIGNALS], &signals,
                            search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    struct buffer json = {0};
    signals_add_json(&json, &signals);
    work->values[INPUT_SIGNALS] = arena_take(search->arena, &json);

    struct span *pattern_id = &work->values[INPUT_PATTERN_ID];
    bool is_linked = false;
    buffer_add_char(&json, '[');
    for (size_t i = 0; i < signals.cause_count; i++) {
        const struct signal_error *cause = signals.causes[i];
        add_link(&json, cause->fingerprint, cause->message, &cause->pattern);
        if (i < SEARCHABLE_ERRORS) {
            work->messages[i] = span_head(span_of(cause->message), MAX_NAME_SIZE);
        }
        *pattern_id = pattern_id->data ? *pattern_id : span_of(cause->pattern.id);
        is_linked = is_linked || (cause->pattern.id && span_is(*pattern_id, cause->pattern.id));
    }
    if (pattern_id->data && !is_linked) {
        struct pattern pattern = {0};
        code = pattern_named(search->session, search->arena, pattern_id->data, &pattern,
                             search->error);
        add_link(&json, "", "", &pattern);
    }
    buffer_add_char(&json, ']');
    work->prepared->errors = arena_take(search->arena, &json);
    return code;
}

/* The write goes to the lesson that it repeats, whose tags and terms it extends. */
static int merge_into(struct preparation *work, const char *id) {
    static const char sql[] = "SELECT tags, terms FROM reflections WHERE id = ?1";
    const struct search *search = work->search;
    struct text_rows rows;
    int code = search_rows(search, sql, &rows, id);
    if (code != SQLITE_OK || !rows.count) {
        return code;
    }
    struct tags tags = {0};
    tags_add_stored(&tags, search->arena, rows.cells[0]);
    for (size_t i = 0; i < work->tags.count; i++) {
        tags_add(&tags, search->arena, span_of(work->tags.items[i].text));
    }
    work->tags = tags;
    work->prepared->lesson_id = span_of(id);
    work->prepared->terms = rows.cells[1];
    return SQLITE_OK;
}

static int find_duplicate(struct preparation *work) {
    const struct search *search = work->search;
    struct wording wording = wording_of(search->arena, work->values[INPUT_LESSON]);
    work->prepared->wording_key = wording_key(&wording);
    struct comparison comparison = {0};
    int code = work->purpose != PURPOSE_WRITE
                   ? SQLITE_OK
                   : compare_with_live(search, work->values[INPUT_LESSON], &wording,
                                       work->values[INPUT_SUPERSEDES].data, &comparison);
    struct buffer similar = {0};
    buffer_add_char(&similar, '[');
    for (size_t i = 0; i < comparison.similar_count; i++) {
        json_add_comma(&similar);
        json_add_string(&similar, span_of(comparison.similar[i]));
    }
    buffer_add_char(&similar, ']');
    work->prepared->similar = arena_take(search->arena, &similar);
    return code == SQLITE_OK && comparison.original_id ? merge_into(work, comparison.original_id)
                                                       : code;
}

static int make_searchable(struct preparation *work) {
    const struct search *search = work->search;
    struct prepared_lesson *prepared = work->prepared;
    struct span *values = work->values;
    struct buffer tags = {0};
    tags_add_json(&tags, &work->tags);
    values[INPUT_TAGS] = arena_take(search->arena, &tags);

    bool is_duplicate = !span_same(prepared->lesson_id, values[INPUT_ID]);
    struct span fields[FIELD_TERMS] = {values[INPUT_TASK], values[INPUT_CRITIQUE],
                                       values[INPUT_LESSON], values[INPUT_TAGS]};
    prepared->terms =
        terms_extend(search->arena, prepared->terms, fields, FIELD_TERMS, is_duplicate);
    prepared->terms =
        terms_extend(search->arena, prepared->terms, work->messages, SEARCHABLE_ERRORS, true);
    bool wants_vector =
        search->session->config.is_semantic && !is_duplicate && work->purpose == PURPOSE_WRITE;
    return wants_vector
               ? vector_make(search, fields, FIELD_TERMS, &prepared->vector, &prepared->has_vector)
               : SQLITE_OK;
}

int lesson_prepare(const struct search *search, const struct span inputs[INPUT_COUNT],
                   enum lesson_purpose purpose, struct prepared_lesson *prepared) {
    static int (*const steps[])(struct preparation *) = {
        inherit,          read_texts,   read_outcome,   read_tags,       fill_defaults,
        check_with_store, read_signals, find_duplicate, make_searchable,
    };
    *prepared = (struct prepared_lesson){0};
    struct preparation work = {
        .search = search, .purpose = purpose, .prepared = prepared, .values = prepared->values};
    memcpy(work.inputs, inputs, sizeof work.inputs);
    int code = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(steps) && code == SQLITE_OK; i++) {
        code = steps[i](&work);
        code = search->arena->failed ? error_no_memory(search->error) : code;
    }
    return code;
}
