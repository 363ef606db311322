#include "host/query_rows.h"

#include "base/embedded.h"

int visit_rows(struct store *store, const char *path, const char *argument, row_visitor *visit,
               void *context, struct error *error) {
    sqlite3_stmt *row = NULL;
    int code = statements_get(&store->statements, embedded_text(path), &row, error);
    if (code != SQLITE_OK) {
        return code;
    }
    if (argument) {
        sqlite3_bind_text(row, 1, argument, -1, SQLITE_STATIC);
    }
    int visited = SQLITE_OK;
    while (visited == SQLITE_OK && (code = sqlite3_step(row)) == SQLITE_ROW) {
        visited = visit(context, row, error);
    }
    code = statement_finish(row, code, error);
    return visited == SQLITE_OK || visited == SQLITE_DONE ? code : visited;
}
