/* Runs the SQL files of tools and commands.
 *
 * A statement's :name parameters are read from the variables, and are NULL when unset. Each column
 * of its first row then becomes a variable, so later statements can use it; by convention the last
 * sets `result`. A row with a `refusal` column stops the script with that message, and one with an
 * `include` column runs that script next. */
#pragma once

#include "host/store.h"
#include "session/rows.h"

struct variable {
    const char *name;
    struct sql_cell value;
    struct variable *next;
};

/* Starts as {0}. Names and text are copied, and the arena remembers a failure. */
struct variables {
    struct arena arena;
    struct variable *first;
};

void variables_set_text(struct variables *variables, const char *name, struct span text);
void variables_set_int(struct variables *variables, const char *name, int64_t value);

/* Absent unless the variable holds text. */
struct span variables_text(const struct variables *variables, const char *name);
int64_t variables_int(const struct variables *variables, const char *name, int64_t fallback);

/* The bytes of all their text. */
size_t variables_size(const struct variables *variables);
void variables_free(struct variables *variables);

/* `path` names an embedded file, such as "sql/tools/forget_reflection.sql". */
int script_run(struct store *store, const char *path, struct variables *variables,
               struct error *error);
