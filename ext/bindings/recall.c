/* Recall in SQL:
 *
 *   SELECT lesson, score FROM reflect_recall('implement date parser', '["rust"]', 3);
 *   SELECT lesson FROM reflect_known_lessons(reflect_signal('auto', readfile('test.log')));
 *
 * Nothing here writes. */
#include "recall/recall.h"
#include "lessons/cues.h"
#include "lessons/quotes.h"
#include "recall/by_error.h"
#include "recall/personal.h"
#include "session/binding.h"
#include "session/query_table.h"

#include <math.h>

#define LESSON_COLUMNS                                                                             \
    "id, task, critique, lesson, outcome, tags, pattern_id, project, created_at, confidence,"      \
    "score, is_other_project,"

#define PERSONAL_COLUMNS                                                                           \
    "seq, id, task_description, critique, lesson, outcome, pattern_id, tags, confidence,"          \
    "validation_count, contradiction_count, created_at, last_recalled, project, superseded_by"
#define STATE_COLUMNS ", missing_path, caveat, is_personal"

enum { TEXT_COLUMNS = 9, TAGS_COLUMN = 5 };

struct request {
    struct search search;
    struct tags tags;
    struct candidate_filter filter;
    size_t limit;
};

static struct search search_of(struct sql_call *call) {
    return (struct search){call->session, call->statements, &call->arena, &call->error};
}

static int give_lesson(struct sql_call *call, const struct candidate *lesson, double score) {
    static const char sql[] = "SELECT id, task_description, critique, lesson, outcome, tags,"
                              " pattern_id, project, created_at FROM reflections WHERE id = ?1";
    struct text_rows rows;
    int code = search_rows(lesson->source, sql, &rows, lesson->id);
    for (size_t i = 0; i < TEXT_COLUMNS; i++) {
        struct span text = rows.count ? rows.cells[i] : (struct span){0};
        sql_give_text(call, i == TAGS_COLUMN ? tags_mended(&call->arena, text) : text);
    }
    sql_give_real(call, lesson->confidence);
    sql_give_real(call, round(score * 1e4) / 1e4);
    sql_give_int(call, lesson->is_foreign);
    return code;
}

static void give_state(struct sql_call *call, const struct candidate *lesson) {
    sql_give_text(call, span_of(lesson->missing_path));
    sql_give_text(call, span_of(lesson->caveat));
    sql_give_int(call, search_is_personal(lesson->source));
}

static int read_limit(struct sql_call *call, sqlite3_value *value, size_t *limit) {
    *limit = (size_t)call->session->config.default_limit;
    if (value) {
        bool is_whole = sqlite3_value_numeric_type(value) == SQLITE_INTEGER;
        int64_t number = sqlite3_value_int64(value);
        if (!is_whole || number < 0) {
            return error_set(&call->error, SQLITE_ERROR, "limit must be a whole number, 0 or more");
        }
        *limit = number < MAX_RECALL_LIMIT ? (size_t)number : MAX_RECALL_LIMIT;
    }
    return SQLITE_OK;
}

/* Reads the tags, limit and scope, which both functions take after their first argument. */
static int read_request(struct sql_call *call, struct request *request) {
    *request = (struct request){.search = search_of(call)};
    struct span scope = sql_text(call, 3);
    request->filter.is_project_only = span_is(scope, "project");
    if (scope.data && !request->filter.is_project_only && !span_is(scope, "all")) {
        return error_set(&call->error, SQLITE_ERROR, "scope must be project or all");
    }
    int code = tags_add_given(&request->tags, &call->arena, sql_text(call, 1), &call->error);
    request->filter.tags = request->tags.count ? &request->tags : NULL;
    return code == SQLITE_OK ? read_limit(call, call->arguments[2], &request->limit) : code;
}

/* Runs the search inside one read transaction, so that its statements see the same store. */
static int search_in_snapshot(struct sql_call *call,
                              int (*search)(struct sql_call *, struct request *)) {
    struct request request;
    sqlite3_stmt *snapshot = NULL;
    int code = read_request(call, &request);
    if (code != SQLITE_OK) {
        return code;
    }
    code = statements_get(call->statements, "SELECT version FROM reflect_schema", &snapshot,
                          &call->error);
    if (code != SQLITE_OK) {
        return code != SQLITE_ERROR ? code
                                    : error_set(&call->error, code,
                                                "there is no store here (%s); run SELECT "
                                                "reflect_init() first",
                                                call->error.message);
    }
    code = sqlite3_step(snapshot);
    if (code != SQLITE_ROW) {
        return statement_finish(snapshot, code, &call->error);
    }
    code = search(call, &request);
    sqlite3_reset(snapshot);
    return code;
}

static int search_by_text(struct sql_call *call, struct request *request) {
    struct span query = sql_text(call, 0);
    struct candidates found;
    int code = recall(&request->search, query, &request->filter, request->limit, &found);
    bool has_tags = found.count || !request->filter.tags;
    if (code == SQLITE_OK && !has_tags) {
        request->filter.tags = NULL;
        code = recall(&request->search, query, &request->filter, request->limit, &found);
    }
    for (size_t i = 0; i < found.count && code == SQLITE_OK; i++) {
        code = give_lesson(call, found.items[i], found.items[i]->score);
        sql_give_int(call, has_tags);
        give_state(call, found.items[i]);
        sql_give_int(call, found.items[i]->is_clear);
    }
    return code;
}

static int search_by_error(struct sql_call *call, struct request *request) {
    struct signals signals;
    struct known_lessons known = {0};
    const char *before = sql_text(call, 4).data;
    int code = signals_read(call->session, &call->arena, sql_text(call, 0), &signals, &call->error);
    if (code == SQLITE_OK) {
        code = recall_by_error(&request->search, &signals, &request->filter, before, request->limit,
                               &known);
    }
    bool has_tags = known.count || !request->filter.tags;
    if (code == SQLITE_OK && !has_tags) {
        request->filter.tags = NULL;
        code = recall_by_error(&request->search, &signals, &request->filter, before, request->limit,
                               &known);
    }
    for (size_t i = 0; i < known.count && code == SQLITE_OK; i++) {
        const struct known_lesson *match = &known.items[i];
        code = give_lesson(call, match->lesson, match->score);
        sql_give_int(call, has_tags);
        sql_give_text(call, span_of(known_lesson_reason(match)));
        sql_give_text(call, span_of(match->error->fingerprint));
        give_state(call, match->lesson);
    }
    return code;
}

/* reflect_recall(query [, tags [, limit [, scope]]]) */
static int recall_table(struct sql_call *call) {
    return search_in_snapshot(call, search_by_text);
}

/* reflect_known_lessons(signals [, tags [, limit [, scope [, written_before]]]]) */
static int known_lessons_table(struct sql_call *call) {
    return search_in_snapshot(call, search_by_error);
}

/* reflect_cued_lessons(kind [, subject]) */
static int cued_lessons_table(struct sql_call *call) {
    struct search search = search_of(call);
    struct cued_lessons found;
    int code = cues_find(&search, sql_text(call, 0), sql_text(call, 1), &found);
    for (size_t i = 0; i < found.count && code == SQLITE_OK; i++) {
        code = give_lesson(call, found.items[i].lesson, 1);
        sql_give_text(call, span_of(found.items[i].cue));
        give_state(call, found.items[i].lesson);
    }
    return code;
}

/* reflect_personal_lessons: the personal store's rows of `reflections`, superseded ones too. */
static int personal_lessons_table(struct sql_call *call) {
    static const char sql[] = "SELECT " PERSONAL_COLUMNS " FROM reflections";
    struct search search = search_of(call);
    const struct search *personal = search_next_store(&search);
    return personal ? sql_give_query(call, personal->statements, sql) : SQLITE_OK;
}

/* reflect_use_personal(path): names the store whose lessons are recalled beside this one's. */
static int use_personal(struct sql_call *call) {
    int code = personal_use(call->session, sql_text(call, 0).data, &call->error);
    return code == SQLITE_OK ? sql_give_text(call, sql_text(call, 0)) : code;
}

/* reflect_personal_fault(): why the last search left out the personal store, or NULL. */
static int personal_fault(struct sql_call *call) {
    const struct personal *personal = call->session->personal;
    bool has_fault = personal && personal->fault.message[0];
    return sql_give_text(call, span_of(has_fault ? personal->fault.message : NULL));
}

/* Any error may have these, and so may a lesson about something else. */
static const char stock_error_words[] =
    "argument array assert attribute bash build call class command declaration define directory "
    "expect exit fail function import invalid line list method missing module named number object "
    "package parameter property read require return sh string test try undefined unknown variable";

struct shared_words {
    double weight;
    double share;
};

/* What the second argument has of the first's words. Everyday words do not count, and
 * `half_words` count half. */
static int find_shared(struct sql_call *call, const char *half_words, struct shared_words *shared) {
    *shared = (struct shared_words){0};
    if (!words_may_overlap(sql_text(call, 0), sql_text(call, 1))) {
        return SQLITE_OK;
    }
    int code = session_start_search(call->session, &call->error);
    if (code != SQLITE_OK) {
        return code;
    }
    struct query query;
    struct query halves;
    struct term_matches matches = {0};
    query_init(&query, call->session->stemmer, &call->arena, sql_text(call, 0));
    query_init(&halves, call->session->stemmer, &call->arena, span_of(half_words));
    query_match(&query, sql_text(call, 1), 1, &matches);
    for (size_t i = 0; i < query.count; i++) {
        struct term *term = &query.terms[i];
        term->weight = !term->is_everyday * (query_has(&halves, term->stem) ? 0.5 : 1);
        shared->weight += matches.counts[i] > 0 ? term->weight : 0;
    }
    shared->share = query_coverage(&query, &matches);
    return SQLITE_OK;
}

/* reflect_overlap(words, text) */
static int overlap(struct sql_call *call) {
    struct shared_words shared;
    int code = find_shared(call, "", &shared);
    return code == SQLITE_OK ? sql_give_real(call, shared.share) : code;
}

/* reflect_evidence(error, text): above 0 when the text is about the error, and at least 1 when it
 * quotes it or has a name from it. It is -1 when the text quotes the same message with another
 * name. */
static int evidence(struct sql_call *call) {
    struct shared_words shared;
    int code = find_shared(call, stock_error_words, &shared);
    if (code != SQLITE_OK || shared.weight == 0) {
        return code == SQLITE_OK ? sql_give_real(call, 0) : code;
    }
    struct phrase text = phrase_of_text(&call->arena, sql_text(call, 1));
    enum quoting quoting =
        phrase_quoting(text, phrase_of_error(&call->arena, sql_text(call, 0).data));
    if (quoting == QUOTES_ERROR ||
        phrase_shares_name(text, phrase_of_text(&call->arena, sql_text(call, 0)))) {
        return sql_give_real(call, 1 + shared.share);
    }
    bool is_enough = shared.weight > 1 ? shared.share >= 0.2 : shared.share > 0.5;
    return sql_give_real(call, quoting == QUOTES_ANOTHER ? -1 : is_enough * shared.share);
}

/* reflect_semantic_fault(): why the last recall fell back to keywords, or NULL. */
static int semantic_fault(struct sql_call *call) {
    const struct session *session = call->session;
    bool has_fault = session->config.is_semantic && session->semantic_fault.message[0];
    return sql_give_text(call, span_of(has_fault ? session->semantic_fault.message : NULL));
}

/* reflect_default_limit() */
static int default_limit(struct sql_call *call) {
    return sql_give_int(call, call->session->config.default_limit);
}

static const struct sql_function functions[] = {
    {"reflect_overlap", 2, 2, SQL_PURE, overlap},
    {"reflect_evidence", 2, 2, SQL_PURE, evidence},
    {"reflect_use_personal", 0, 1, SQLITE_DIRECTONLY, use_personal},
    {"reflect_personal_fault", 0, 0, SQL_HARMLESS, personal_fault},
    {"reflect_semantic_fault", 0, 0, SQL_HARMLESS, semantic_fault},
    {"reflect_default_limit", 0, 0, SQL_HARMLESS, default_limit},
    {0},
};

static const struct sql_table tables[] = {
    {"reflect_recall", LESSON_COLUMNS "has_tags" STATE_COLUMNS ", is_clear",
     "for_query, with_tags, at_most, in_scope", 1, recall_table},
    {"reflect_known_lessons", LESSON_COLUMNS "has_tags, matched_by, fingerprint" STATE_COLUMNS,
     "for_signals, with_tags, at_most, in_scope, written_before", 1, known_lessons_table},
    {"reflect_cued_lessons", LESSON_COLUMNS "cue" STATE_COLUMNS, "of_kind, for_subject", 1,
     cued_lessons_table},
    {"reflect_personal_lessons", PERSONAL_COLUMNS, "", 0, personal_lessons_table},
    {0},
};

const struct bindings recall_bindings = {.functions = functions, .tables = tables};
