#include "base/statements.h"

struct kept_statement {
    struct kept_statement *next;
    const char *sql;
    sqlite3_stmt *statement;
};

int statements_get(struct statements *statements, const char *sql, sqlite3_stmt **statement,
                   struct error *error) {
    for (struct kept_statement *kept = statements->kept; kept; kept = kept->next) {
        if (kept->sql == sql) {
            *statement = kept->statement;
            return SQLITE_OK;
        }
    }
    struct kept_statement *kept = sqlite3_malloc(sizeof *kept);
    if (!kept) {
        return error_no_memory(error);
    }
    int code =
        sqlite3_prepare_v3(statements->db, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL);
    if (code != SQLITE_OK) {
        sqlite3_free(kept);
        return error_from_db(error, code, statements->db);
    }
    *kept = (struct kept_statement){statements->kept, sql, *statement};
    statements->kept = kept;
    return SQLITE_OK;
}

int statement_finish(sqlite3_stmt *statement, int code, struct error *error) {
    bool is_fine = code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE;
    /* Resetting brings back a failed step's message, which reading a column since has replaced. */
    int reset_code = sqlite3_reset(statement);
    code = is_fine ? reset_code : code;
    return code == SQLITE_OK ? code : error_from_db(error, code, sqlite3_db_handle(statement));
}

struct span statement_text(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return (struct span){text, text ? (size_t)sqlite3_column_bytes(statement, column) : 0};
}

void statements_free(struct statements *statements) {
    while (statements->kept) {
        struct kept_statement *kept = statements->kept;
        statements->kept = kept->next;
        sqlite3_finalize(kept->statement);
        sqlite3_free(kept);
    }
}

int sql_execute(sqlite3 *db, const char *sql, struct error *error) {
    int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK ? code : error_from_db(error, code, db);
}

int sql_read_numbers(sqlite3 *db, const char *sql, int64_t *numbers, int count,
                     struct error *error) {
    sqlite3_stmt *row = NULL;
    int code = sqlite3_prepare_v2(db, sql, -1, &row, NULL);
    if (code != SQLITE_OK) {
        return error_from_db(error, code, db);
    }
    code = sqlite3_step(row);
    for (int i = 0; i < count; i++) {
        numbers[i] = sqlite3_column_int64(row, i);
    }
    code = statement_finish(row, code, error);
    sqlite3_finalize(row);
    return code;
}

int sql_transact(sqlite3 *db, bool takes_write_lock,
                 int (*work)(void *context, struct error *error), void *context,
                 struct error *error) {
    bool is_nested = !sqlite3_get_autocommit(db);
    const char *begin = takes_write_lock ? "BEGIN IMMEDIATE" : "BEGIN";
    int code = sql_execute(db, is_nested ? "SAVEPOINT reflect" : begin, error);
    if (code != SQLITE_OK) {
        return code;
    }
    code = work(context, error);
    if (code == SQLITE_OK) {
        code = sql_execute(db, is_nested ? "RELEASE reflect" : "COMMIT", error);
    }
    if (code != SQLITE_OK && !sqlite3_get_autocommit(db)) {
        sqlite3_exec(db, is_nested ? "ROLLBACK TO reflect; RELEASE reflect" : "ROLLBACK", NULL,
                     NULL, NULL);
    }
    return code;
}
