#include "sharing/outgoing.h"

#include "base/embedded.h"
#include "sharing/functions.h"

int outgoing_prepare(struct store *store, bool takes_every_project, struct error *error) {
    struct variables variables = {0};
    variables_set_int(&variables, "everything", takes_every_project);
    variables_set_int(&variables, "at_home", store->session->is_at_home);
    int code = sharing_functions_add(store->db, error);
    if (code == SQLITE_OK) {
        code = script_run(store, "sql/sharing/views.sql", &variables, error);
    }
    if (code == SQLITE_OK) {
        code = script_run(store, "sql/sharing/choose.sql", &variables, error);
    }
    variables_free(&variables);
    return code;
}

int outgoing_visit(struct store *store, const char *path, row_visitor *visit, void *context,
                   struct error *error) {
    sqlite3_stmt *row = NULL;
    int code = statements_get(&store->statements, embedded_text(path), &row, error);
    if (code != SQLITE_OK) {
        return code;
    }
    int visited = SQLITE_OK;
    while (visited == SQLITE_OK && (code = sqlite3_step(row)) == SQLITE_ROW) {
        visited = visit(context, row, error);
    }
    code = statement_finish(row, code, error);
    return visited == SQLITE_OK || visited == SQLITE_DONE ? code : visited;
}
