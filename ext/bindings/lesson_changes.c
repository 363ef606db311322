/* SQL for editing lessons, for their cues and paths, and for finding one by part of its id. Each
 * table function is a query in sql/lessons/, whose head explains it. */
#include "base/embedded.h"
#include "base/json.h"
#include "lessons/cues.h"
#include "lessons/guards.h"
#include "lessons/paths.h"
#include "recall/vectors.h"
#include "session/query_table.h"

/* reflect_cue_values(kind, value) */
static int cue_values(struct sql_call *call) {
    struct buffer json = {0};
    int code = cue_add_values(&json, &call->arena, sql_text(call, 0), sql_text(call, 1),
                              call->session->checkout, &call->error);
    return sql_give_json(call, code, &json);
}

/* reflect_mark_guarded(), for a store that is about to hold a guard. */
static int mark_guarded(struct sql_call *call) {
    guard_mark_set(call->session->db, true);
    return sql_give_int(call, true);
}

/* reflect_mark_unguarded(), for a store that holds none. */
static int mark_unguarded(struct sql_call *call) {
    guard_mark_set(call->session->db, false);
    return sql_give_int(call, true);
}

/* reflect_paths(text [, folder]): those that the text names and that exist, as a JSON array. */
static int paths(struct sql_call *call) {
    struct buffer json = {0};
    const char *folder = sql_text(call, 1).data;
    paths_add_existing(&json, &call->arena, call->session->checkout, folder ? folder : "",
                       sql_text(call, 0));
    return sql_give_json(call, SQLITE_OK, &json);
}

/* reflect_missing_path(paths [, text]): the first that is gone, and that the text still names. */
static int missing_path(struct sql_call *call) {
    struct json *array = NULL;
    int code = json_parse(&call->arena, sql_text(call, 0), &array, &call->error);
    const struct json *path = code == SQLITE_OK ? json_items(array) : NULL;
    while (path && !path_is_missing(&call->arena, call->session->checkout, json_text(path),
                                    sql_text(call, 1))) {
        path = path->next;
    }
    return code == SQLITE_OK ? sql_give_text(call, span_of(json_text(path))) : code;
}

/* reflect_caveat(missing_path) */
static int caveat(struct sql_call *call) {
    return sql_give_text(call, span_of(path_caveat(&call->arena, sql_text(call, 0).data)));
}

/* reflect_lesson_vector(task, critique, lesson, tags): as stored, or empty without the model. */
static int lesson_vector(struct sql_call *call) {
    struct search search = {call->session, NULL, &call->arena, &call->error};
    struct span fields[FIELD_TERMS];
    for (int i = 0; i < FIELD_TERMS; i++) {
        fields[i] = sql_text(call, i);
    }
    struct vector vector;
    bool is_made = false;
    int code = call->session->config.is_semantic
                   ? vector_make(&search, fields, FIELD_TERMS, &vector, &is_made)
                   : SQLITE_OK;
    struct span bytes = {(const char *)vector.values, sizeof vector.values};
    return code == SQLITE_OK ? sql_give_blob(call, is_made ? bytes : span_of("")) : code;
}

/* reflect_model_name() */
static int model_name(struct sql_call *call) {
    return sql_give_text(call, span_of(EMBED_MODEL_NAME));
}

#define QUERY_TABLE(name)                                                                          \
    static int name(struct sql_call *call) {                                                       \
        return sql_give_query(call, call->statements, embedded_text("sql/lessons/" #name ".sql")); \
    }
QUERY_TABLE(cue_changes)
QUERY_TABLE(edits)
QUERY_TABLE(error_signal)
QUERY_TABLE(find)
QUERY_TABLE(given_cues)
QUERY_TABLE(given_signals)
QUERY_TABLE(settle)
QUERY_TABLE(write_result)

static const struct sql_function functions[] = {
    {"reflect_cue_values", 0, 2, SQL_HARMLESS | SQL_GIVES_JSON, cue_values},
    {"reflect_mark_guarded", 0, 0, SQLITE_DIRECTONLY, mark_guarded},
    {"reflect_mark_unguarded", 0, 0, SQLITE_DIRECTONLY, mark_unguarded},
    {"reflect_paths", 1, 2, SQL_HARMLESS | SQL_GIVES_JSON, paths},
    {"reflect_missing_path", 1, 2, SQL_HARMLESS, missing_path},
    {"reflect_caveat", 0, 1, SQL_PURE, caveat},
    {"reflect_lesson_vector", 4, 4, SQLITE_DIRECTONLY, lesson_vector},
    {"reflect_model_name", 0, 0, SQL_PURE, model_name},
    {0},
};

static const struct sql_table tables[] = {
    {"reflect_prepare_cues", "lesson_id, kind, value, changed_at, is_set, signal",
     "of_lesson, of_kind, with_value, to_set", 0, cue_changes},
    {"reflect_prepare_edits", "lesson_id, field, edited_at, value",
     "of_lesson, new_task, new_critique, new_lesson, new_outcome, new_tags", 1, edits},
    {"reflect_error_signal", "signal", "of_text", 1, error_signal},
    {"reflect_find", "id, kind", "part, is_strict", 1, find},
    {"reflect_given_cues", "kind, value", "errors, files, guards, always", 0, given_cues},
    {"reflect_given_signals", "signals", "given, incident, error, words", 0, given_signals},
    {"reflect_write_result", "result", "of_write", 1, write_result},
    {"reflect_prepare_settled",
     "id, task, critique, lesson, outcome, tags, terms, wording_key, vector, line, links, is_guard",
     "of_lesson", 1, settle},
    {0},
};

const struct bindings lesson_changes_bindings = {.functions = functions, .tables = tables};
