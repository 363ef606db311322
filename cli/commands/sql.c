/* reflect sql: statements on the store, with the extension and the project's config. */
#include "console/input.h"
#include "console/results.h"

/* Looks as far as the first statement that cannot be prepared, where a run would stop too. */
static bool writes(sqlite3 *db, const char *sql) {
    bool is_reading = true;
    for (int code = SQLITE_OK; code == SQLITE_OK && is_reading && *sql;) {
        sqlite3_stmt *statement = NULL;
        code = sqlite3_prepare_v2(db, sql, -1, &statement, &sql);
        is_reading = sqlite3_stmt_readonly(statement) || sqlite3_stmt_isexplain(statement);
        sqlite3_finalize(statement);
    }
    return !is_reading;
}

static void explain(struct command_context *command, sqlite3 *db, int code, const char *sql,
                    const char *start) {
    int line = 1;
    int offset = sqlite3_error_offset(db);
    const char *place =
        offset >= 0 ? start + strnlen(start, (size_t)offset) : span_trim_start(span_of(start)).data;
    for (const char *c = sql; c < place; c++) {
        line += *c == '\n';
    }
    command->code = strchr(sql, '\n')
                        ? error_set(&command->error, code, "line %d: %s", line, sqlite3_errmsg(db))
                        : error_from_db(&command->error, code, db);
}

static void run_statements(struct command_context *command, struct store *store, const char *sql) {
    bool has_table = false;
    for (const char *rest = sql; command_is_ok(command) && *rest;) {
        const char *start = rest;
        sqlite3_stmt *statement = NULL;
        int code = sqlite3_prepare_v2(store->db, start, -1, &statement, &rest);
        if (sqlite3_column_count(statement) && !command_wants_json(command)) {
            buffer_add_text(&command->screen.out, has_table ? "\n" : "");
            has_table = true;
        }
        if (statement) {
            code = results_print(command, statement);
        }
        if (code != SQLITE_OK && code != SQLITE_DONE && code != SQLITE_ROW) {
            explain(command, store->db, code, sql, start);
        }
        sqlite3_finalize(statement);
        command_flush(command);
        if (sqlite3_get_autocommit(store->db) && store->log_pages) {
            workspace_after_commit(&command->workspace, ACCESS_UPDATE);
        }
    }
    if (command_is_ok(command) && !sqlite3_get_autocommit(store->db)) {
        command->code = error_set(&command->error, SQLITE_ERROR,
                                  "the transaction has no COMMIT, so it was rolled back");
    }
    if (command->code != SQLITE_MISMATCH) { /* here that is a value's type, not the file's */
        workspace_check(&command->workspace, command->code, &command->error);
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    const char *sql = input_text(&command, span_of(invocation->operands[0]), "the SQL").data;
    struct store *store = command_open(&command, ACCESS_READ);
    if (store == &command.workspace.scratch && writes(store->db, sql)) {
        store = command_open(&command, ACCESS_CREATE);
    }
    if (store) {
        run_statements(&command, store, sql);
    }
    return command_finish(&command);
}

const struct command sql_command = {
    .name = "sql",
    .operands = "[STATEMENTS]",
    .most_operands = 1,
    .summary = "Run SQL on the store, with reflect's functions loaded",
    .details = "Runs STATEMENTS, or standard input, and stops at the first error. Each statement\n"
               "commits by itself unless it stands between BEGIN and COMMIT.\n\n"
               "  reflect sql \"SELECT * FROM hot_files LIMIT 5\"",
    .options = {{"json", NULL, "Print a line for each query: an array of objects"}},
    .run = run,
};
