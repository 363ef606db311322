#include "recall/search.h"

#include <stdarg.h>
#include <stdlib.h>

static bool keep_row(struct arena *arena, sqlite3_stmt *row, struct text_rows *rows) {
    size_t width = (size_t)sqlite3_column_count(row);
    struct span *cells = arena_extend(arena, rows->cells, rows->count, width * sizeof *cells);
    for (size_t i = 0; cells && i < width; i++) {
        bool is_null = sqlite3_column_type(row, (int)i) == SQLITE_NULL;
        struct span text = statement_text(row, (int)i);
        arena->failed = arena->failed || (!text.data && !is_null);
        cells[rows->count * width + i] = (struct span){arena_copy(arena, text), text.size};
    }
    if (!cells || arena->failed) {
        return false;
    }
    *rows = (struct text_rows){cells, rows->count + 1};
    return true;
}

int search_rows(const struct search *search, const char *sql, struct text_rows *rows, ...) {
    *rows = (struct text_rows){0};
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    va_list texts;
    va_start(texts, rows);
    for (int i = 1; i <= sqlite3_bind_parameter_count(row); i++) {
        sqlite3_bind_text(row, i, va_arg(texts, const char *), -1, SQLITE_STATIC);
    }
    va_end(texts);
    do {
        code = sqlite3_step(row);
    } while (code == SQLITE_ROW && keep_row(search->arena, row, rows));
    return statement_finish(row, code == SQLITE_ROW ? SQLITE_NOMEM : code, search->error);
}

int64_t text_number(struct span cell) {
    return cell.data ? strtoll(cell.data, NULL, 10) : 0;
}
