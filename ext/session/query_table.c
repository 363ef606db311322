#include "session/query_table.h"

static int give_column(struct sql_call *call, sqlite3_stmt *row, int column) {
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER) {
        return sql_give_int(call, sqlite3_column_int64(row, column));
    }
    if (type == SQLITE_FLOAT) {
        return sql_give_real(call, sqlite3_column_double(row, column));
    }
    struct span bytes = statement_text(row, column);
    if (type != SQLITE_NULL && !bytes.data) {
        return SQLITE_NOMEM;
    }
    return type == SQLITE_BLOB ? sql_give_blob(call, bytes) : sql_give_text(call, bytes);
}

int sql_give_query(struct sql_call *call, struct statements *statements, const char *sql) {
    sqlite3_stmt *row = NULL;
    int code = statements_get(statements, sql, &row, &call->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_clear_bindings(row);
    for (int i = 0; i < sqlite3_bind_parameter_count(row) && code == SQLITE_OK; i++) {
        code = call->arguments[i] ? sqlite3_bind_value(row, i + 1, call->arguments[i]) : code;
    }
    while (code == SQLITE_OK && (code = sqlite3_step(row)) == SQLITE_ROW) {
        code = SQLITE_OK;
        for (int i = 0; i < sqlite3_column_count(row) && code == SQLITE_OK; i++) {
            code = give_column(call, row, i);
        }
    }
    return statement_finish(row, code, &call->error);
}
