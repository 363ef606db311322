#include "recall/candidates.h"

#include "lessons/paths.h"

enum { COLUMN_ID = FIELD_TERMS, COLUMN_CONFIDENCE, COLUMN_HAS_WORDINGS, COLUMN_IS_OWN };

const float recall_field_weights[FIELD_COUNT] = {3, 1, 1, 1, 1};

static void read_fields(const struct search *search, sqlite3_stmt *row, size_t count,
                        struct span *fields) {
    for (size_t i = 0; i < count; i++) {
        struct span text = statement_text(row, (int)i);
        const char *copy = arena_copy(search->arena, text);
        fields[i] = copy ? (struct span){copy, text.size} : span_of("");
    }
}

static void match_fields(const struct query *query, const struct span *fields,
                         struct term_matches *matches) {
    for (size_t i = 0; i < FIELD_TERMS; i++) {
        query_match(query, fields[i], recall_field_weights[i], matches);
    }
}

/* A merged write, or an error in place of the task, stands in where it fits the query better. */
static int choose_wording(const struct search *search, const struct query *query,
                          struct candidate *candidate) {
    static const char sql[] =
        "SELECT DISTINCT task, critique, lesson FROM merged_writes WHERE lesson_id = ?1 UNION ALL"
        " SELECT message, ?2, ?3 FROM lesson_errors WHERE lesson_id = ?1";
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text(row, 1, candidate->id, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 2, candidate->fields[FIELD_CRITIQUE].data, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 3, candidate->fields[FIELD_LESSON].data, -1, SQLITE_STATIC);
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        struct span fields[] = {statement_text(row, FIELD_TASK),
                                statement_text(row, FIELD_CRITIQUE),
                                statement_text(row, FIELD_LESSON), candidate->fields[FIELD_TAGS]};
        struct term_matches matches = {0};
        match_fields(query, fields, &matches);
        if (query_coverage(query, &matches) > query_coverage(query, &candidate->matches)) {
            candidate->matches = matches;
            read_fields(search, row, FIELD_TAGS, candidate->fields);
        }
    }
    return statement_finish(row, code, search->error);
}

static bool passes(const struct search *search, const struct candidate_filter *filter,
                   sqlite3_stmt *row) {
    if (filter->is_project_only && !sqlite3_column_int(row, COLUMN_IS_OWN)) {
        return false;
    }
    if (!filter->tags) {
        return true;
    }
    struct arena scratch = {0};
    struct tags tags = {0};
    tags_add_stored(&tags, &scratch, statement_text(row, FIELD_TAGS));
    bool has_all = tags_include(&tags, filter->tags);
    search->arena->failed = search->arena->failed || scratch.failed;
    arena_free(&scratch);
    return has_all;
}

int candidate_read(const struct search *search, const struct candidate_filter *filter,
                   const struct query *query, int64_t seq, struct candidate **result) {
    /* A lesson written at home stays this project's when the project's folder moves. */
    static const char sql[] =
        "SELECT task_description, critique, lesson, tags, id, confidence, merge_count > 0"
        " OR (terms <> '' AND EXISTS (SELECT 1 FROM lesson_errors WHERE lesson_id = r.id)),"
        " ?2 IS NULL OR project IS NULL OR project = ?2 OR (at_home AND ?3) OR (merge_count > 0"
        " AND EXISTS (SELECT 1 FROM merged_writes m WHERE lesson_id = r.id AND m.project = ?2))"
        " FROM reflections r WHERE seq = ?1 AND superseded_by IS NULL";
    *result = NULL;
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_int64(row, 1, seq);
    sqlite3_bind_text(row, 2, search_is_personal(search) ? NULL : search->session->project, -1,
                      SQLITE_STATIC);
    sqlite3_bind_int(row, 3, search->session->is_at_home);
    code = sqlite3_step(row);
    struct candidate *candidate = code == SQLITE_ROW && passes(search, filter, row)
                                      ? arena_alloc(search->arena, sizeof *candidate)
                                      : NULL;
    bool has_wordings = false;
    if (candidate) {
        candidate->source = search;
        candidate->caveat = "";
        candidate->seq = seq;
        candidate->id = arena_copy(search->arena, statement_text(row, COLUMN_ID));
        candidate->confidence = sqlite3_column_double(row, COLUMN_CONFIDENCE);
        candidate->is_foreign = !sqlite3_column_int(row, COLUMN_IS_OWN);
        has_wordings = sqlite3_column_int(row, COLUMN_HAS_WORDINGS);
        read_fields(search, row, FIELD_TERMS, candidate->fields);
    }
    code = statement_finish(row, code, search->error);
    if (code != SQLITE_OK || !candidate || !candidate->id) {
        return code;
    }
    *result = candidate;
    if (!query) {
        return SQLITE_OK;
    }
    match_fields(query, candidate->fields, &candidate->matches);
    return has_wordings ? choose_wording(search, query, candidate) : SQLITE_OK;
}

int candidate_check_paths(struct candidate *candidate) {
    static const char sql[] = "SELECT value, lesson FROM lesson_cues JOIN reflections ON id = ?1"
                              " WHERE lesson_id = ?1 AND kind = 'path' AND is_set";
    const struct search *search = candidate->source;
    struct text_rows rows = {0};
    int code = candidate->is_foreign || search_is_personal(search)
                   ? SQLITE_OK
                   : search_rows(search, sql, &rows, candidate->id);
    for (size_t i = 0; i < rows.count && !candidate->missing_path; i++) {
        const struct span *row = &rows.cells[2 * i];
        if (path_is_missing(search->arena, search->session->checkout, row[0].data, row[1])) {
            candidate->missing_path = row[0].data;
            candidate->caveat = path_caveat(search->arena, row[0].data);
        }
    }
    return code;
}

struct candidate **candidates_find(const struct candidates *candidates, int64_t seq) {
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->items[i]->seq == seq) {
            return &candidates->items[i];
        }
    }
    return NULL;
}

void candidates_add(struct candidates *candidates, struct arena *arena,
                    struct candidate *candidate) {
    struct candidate **items =
        arena_extend(arena, candidates->items, candidates->count, sizeof(struct candidate *));
    if (items) {
        items[candidates->count++] = candidate;
        candidates->items = items;
    }
}
