/* Runs the SQL files of tools, commands and the hook.
 *
 * A script is plain SQL, which also runs in the sqlite3 shell after `.parameter set`. Each :name is
 * bound to the variable of that name, and one that was never set, even to NULL, is an error.
 *
 * The extension redacts text on its way from a view to a table, so someone else's trigger on such a
 * view would see it raw. In a store that has one, text is redacted before it is bound. */
#pragma once

#include "base/arena.h"
#include "host/store.h"

struct variable {
    const char *name;
    int type; /* SQLITE_TEXT, SQLITE_INTEGER or SQLITE_NULL */
    struct span text;
    int64_t integer;
    struct variable *next;
};

/* Starts as {0}. Names and text are copied, and the arena remembers a failure. */
struct variables {
    struct arena arena;
    struct variable *first;
};

void variables_set_text(struct variables *variables, const char *name, struct span text);
void variables_set_int(struct variables *variables, const char *name, int64_t value);
void variables_set_null(struct variables *variables, const char *name);

/* Absent unless the variable holds text. */
struct span variables_text(const struct variables *variables, const char *name);
int64_t variables_int(const struct variables *variables, const char *name, int64_t fallback);
void variables_free(struct variables *variables);

/* Returns SQLITE_OK for the next row, SQLITE_DONE to end the statement, or a failure with the error
 * set. */
typedef int row_visitor(void *context, sqlite3_stmt *row, struct error *error);

/* Calls `visit` (may be NULL) for each row of each statement. `path` names an embedded file, such
 * as "sql/tools/forget_reflection.sql". `variables` may be NULL. */
int script_visit(struct store *store, const char *path, const struct variables *variables,
                 row_visitor *visit, void *context, struct error *error);

/* Gives the first column of the last row, as text in the variables' arena. It is absent for NULL
 * and when there is no row. `result` may be NULL. */
int script_result(struct store *store, const char *path, struct variables *variables,
                  struct span *result, struct error *error);
