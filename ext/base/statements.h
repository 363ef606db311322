/* Prepared statements kept for reuse, found again by the address of their text. Starts as
 * {.db = db}. A connection cannot close while any is kept, so they belong to a table function,
 * which SQLite disconnects first, or to a program. */
#pragma once

#include "base/error.h"
#include "base/span.h"

#include <stddef.h>

struct statements {
    sqlite3 *db;
    struct kept_statement *kept;
};

/* A reset statement for `sql`, which must be a constant. Reset it again when done. */
int statements_get(struct statements *statements, const char *sql, sqlite3_stmt **statement,
                   struct error *error);

/* Resets a statement whose last step returned `code`. A row or the end is SQLITE_OK. */
int statement_finish(sqlite3_stmt *statement, int code, struct error *error);

/* The column's text until the next step. Absent for NULL. */
struct span statement_text(sqlite3_stmt *statement, int column);

void statements_free(struct statements *statements);

/* Runs statements that need no parameters, and drops their rows. */
int sql_execute(sqlite3 *db, const char *sql, struct error *error);

/* Reads the first `count` columns of a query's first row. They are 0 when there is none. */
int sql_read_numbers(sqlite3 *db, const char *sql, int64_t *numbers, int count,
                     struct error *error);

/* Runs `work` in a transaction, which is committed when it returns SQLITE_OK and otherwise rolled
 * back. Inside another transaction it is a savepoint. */
int sql_transact(sqlite3 *db, bool takes_write_lock,
                 int (*work)(void *context, struct error *error), void *context,
                 struct error *error);
