#include "session/attached.h"

#include "base/statements.h"

enum { FIRST_ATTACHED = 2 }; /* after main and temp */

static bool has_locked_attached(sqlite3 *db) {
    for (int i = FIRST_ATTACHED; sqlite3_db_name(db, i); i++) {
        if (sqlite3_txn_state(db, sqlite3_db_name(db, i)) == SQLITE_TXN_WRITE) {
            return true;
        }
    }
    return false;
}

/* A transaction may hold the locks of several databases. Only the statement's program tells which
 * of them this statement writes. */
static int check_statement(sqlite3_stmt *running, struct error *error) {
    enum { OPCODE = 1, DATABASE, IS_WRITE };
    sqlite3 *db = sqlite3_db_handle(running);
    sqlite3_stmt *program = NULL;
    char *sql = sqlite3_mprintf("EXPLAIN %s", sqlite3_sql(running));
    int code = sql ? sqlite3_prepare_v2(db, sql, -1, &program, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    int written = 0;
    bool has_trigger = false;
    while (program && (code = sqlite3_step(program)) == SQLITE_ROW) {
        struct span opcode = statement_text(program, OPCODE);
        has_trigger |= span_is(opcode, "Program");
        if (span_is(opcode, "Transaction") && sqlite3_column_int(program, IS_WRITE) &&
            written < FIRST_ATTACHED) {
            written = sqlite3_column_int(program, DATABASE);
        }
    }
    sqlite3_finalize(program);
    if (written >= FIRST_ATTACHED && has_trigger) {
        return error_set(error, SQLITE_ERROR,
                         "reflect cannot write to the attached store '%s'; open it as the main "
                         "database, and attach the other",
                         sqlite3_db_name(db, written));
    }
    return code == SQLITE_DONE ? SQLITE_OK : error_set(error, code, "%s", sqlite3_errstr(code));
}

int refuse_attached_write(sqlite3 *db, struct error *error) {
    int code = SQLITE_OK;
    for (sqlite3_stmt *each = has_locked_attached(db) ? sqlite3_next_stmt(db, NULL) : NULL;
         each && code == SQLITE_OK; each = sqlite3_next_stmt(db, each)) {
        if (sqlite3_stmt_busy(each) && !sqlite3_stmt_readonly(each)) {
            code = check_statement(each, error);
        }
    }
    return code;
}
