/* SQL that the schema's triggers and migrations use to store lessons. */
#include "lessons/prepare.h"
#include "lessons/tags.h"
#include "lessons/terms.h"
#include "lessons/wording.h"
#include "session/binding.h"
#include "text/words.h"

/* reflect_prepare_lesson(...): the one row that the view prepared_lessons takes. The last
 * argument is true for an import, or 'check' to get only the checked and redacted values. */
static int prepare_lesson(struct sql_call *call) {
    struct span inputs[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++) {
        inputs[i] = sql_text(call, i);
    }
    sqlite3_value *given = call->arguments[INPUT_COUNT];
    enum lesson_purpose purpose =
        given && sqlite3_value_int(given) ? PURPOSE_IMPORT : PURPOSE_WRITE;
    purpose = span_is(sql_text(call, INPUT_COUNT), "check") ? PURPOSE_CHECK : purpose;
    struct search search = {call->session, call->statements, &call->arena, &call->error};
    struct prepared_lesson prepared;
    int code = lesson_prepare(&search, inputs, purpose, &prepared);
    if (code != SQLITE_OK) {
        return code;
    }
    const struct span *values = prepared.values;
    struct span texts[] = {
        values[INPUT_ID],       prepared.lesson_id,        values[INPUT_TASK],
        values[INPUT_CRITIQUE], values[INPUT_LESSON],      values[INPUT_OUTCOME],
        values[INPUT_TAGS],     values[INPUT_DRAFT],       values[INPUT_SIGNALS],
        prepared.errors,        values[INPUT_PATTERN_ID],  values[INPUT_SUPERSEDES],
        values[INPUT_PROJECT],  values[INPUT_CREATED_AT],  prepared.terms,
        prepared.similar,       span_of(EMBED_MODEL_NAME),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        sql_give_text(call, texts[i]);
    }
    const char *vector = prepared.has_vector ? (const char *)prepared.vector.values : NULL;
    sql_give_blob(call, (struct span){vector, sizeof prepared.vector.values});
    sql_give_int(call, prepared.wording_key);
    sql_give_int(call, prepared.is_at_home);
    return sql_give_int(call, purpose == PURPOSE_WRITE);
}

/* reflect_errors(signals): the distinct errors that a lesson would be about, named and redacted. */
static int errors(struct sql_call *call) {
    struct signals signals;
    int code = signals_read(call->session, &call->arena, sql_text(call, 0), &signals, &call->error);
    for (size_t i = 0; code == SQLITE_OK && i < signals.cause_count; i++) {
        const struct signal_error *error = signals.causes[i];
        const struct pattern *pattern = error->pattern.id ? &error->pattern : &(struct pattern){0};
        const char *texts[] = {
            error->fingerprint, pattern->id,
            pattern->category,  pattern->description,
            error->evaluator,   error->file,
            error->code,        error->test,
            error->message,     error->is_warning ? "warning" : "error",
        };
        for (size_t j = 0; j < COUNT_OF(texts); j++) {
            sql_give_text(call, span_of(texts[j]));
        }
        sql_give_position(call, error->line);
        code = sql_give_int(call, error->stage);
    }
    return code;
}

/* reflect_terms(text [, known]): the `terms` of a lesson's own text, or of a merged wording added
 * to those known. */
static int terms(struct sql_call *call) {
    struct span text = sql_text(call, 0);
    struct span known = sql_text(call, 1);
    return sql_give_text(call, terms_extend(&call->arena, known, &text, 1, known.data != NULL));
}

/* reflect_wording_key(lesson) */
static int key(struct sql_call *call) {
    struct wording wording = wording_of(&call->arena, sql_text(call, 0));
    return sql_give_int(call, wording_key(&wording));
}

/* reflect_tags(stored): always a JSON array of strings. */
static int tags(struct sql_call *call) {
    struct buffer json = {0};
    buffer_add(&json, tags_mended(&call->arena, sql_text(call, 0)));
    return sql_give_json(call, SQLITE_OK, &json);
}

/* reflect_fold(text): as tags compare. SQL's own lower() knows only ASCII. */
static int fold(struct sql_call *call) {
    struct buffer folded = {0};
    words_fold(&folded, sql_text(call, 0));
    return sql_give_buffer(call, SQLITE_OK, &folded);
}

static const struct sql_function functions[] = {
    {"reflect_tags", 0, 1, SQL_PURE | SQL_GIVES_JSON, tags},
    {"reflect_fold", 1, 1, SQL_PURE, fold},
    {"reflect_terms", 1, 2, SQL_PURE, terms},
    {"reflect_wording_key", 1, 1, SQL_PURE, key},
    {0},
};

static const struct sql_table tables[] = {
    {"reflect_prepare_lesson",
     "write_id, lesson_id, task, critique, lesson, outcome, tags, draft, signals, errors,"
     "pattern_id, supersedes, project, created_at, terms, similar, model, vector, wording_key,"
     "at_home, is_news",
     "in_id, in_task, in_critique, in_lesson, in_outcome, in_tags, in_draft, in_signals,"
     "in_supersedes, in_pattern_id, in_project, in_created_at, is_import",
     0, prepare_lesson},
    {"reflect_errors",
     "fingerprint, pattern_id, category, description, evaluator, file, code, test, message,"
     "severity, line, stage",
     "of_signals", 1, errors},
    {0},
};

const struct bindings lessons_bindings = {.functions = functions, .tables = tables};
