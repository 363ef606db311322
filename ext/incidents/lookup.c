#include "incidents/lookup.h"

sqlite3_stmt *lookup_start(struct lookup *lookup, const char *sql, const char *const *values,
                           size_t count) {
    sqlite3_stmt *rows = NULL;
    if (lookup_result(lookup) == SQLITE_OK) {
        lookup->code = statements_get(lookup->search.statements, sql, &rows, lookup->search.error);
    }
    for (size_t i = 0; lookup->code == SQLITE_OK && i < count; i++) {
        sqlite3_bind_text(rows, (int)i + 1, values[i], -1, SQLITE_STATIC);
    }
    return rows;
}

bool lookup_next(struct lookup *lookup, sqlite3_stmt *rows) {
    if (lookup_result(lookup) != SQLITE_OK) {
        sqlite3_reset(rows);
        return false;
    }
    int code = sqlite3_step(rows);
    if (code != SQLITE_ROW) {
        lookup->code = statement_finish(rows, code, lookup->search.error);
    }
    return code == SQLITE_ROW;
}

int64_t lookup_number(struct lookup *lookup, sqlite3_stmt *rows) {
    int64_t number = 0;
    while (lookup_next(lookup, rows)) {
        number = sqlite3_column_int64(rows, 0);
    }
    return number;
}

const char *lookup_text(struct lookup *lookup, sqlite3_stmt *row, int column) {
    bool is_null = sqlite3_column_type(row, column) == SQLITE_NULL;
    const char *text = arena_copy(lookup->search.arena, statement_text(row, column));
    lookup->search.arena->failed |= !text && !is_null;
    return text || is_null ? text : "";
}

const char *stored_text(struct lookup *lookup, const char *text) {
    if (!text || !*text || lookup->code != SQLITE_OK) {
        return text;
    }
    struct buffer clean = {0};
    lookup->code = sanitize(span_of(text), &clean, lookup->search.error);
    return arena_take(lookup->search.arena, &clean).data;
}

int lookup_result(struct lookup *lookup) {
    if (lookup->code == SQLITE_OK && lookup->search.arena->failed) {
        lookup->code = error_no_memory(lookup->search.error);
    }
    return lookup->code;
}
