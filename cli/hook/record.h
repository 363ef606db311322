/* Records a run for the hook and for `reflect run`, touching the store as little as it can. */
#pragma once

#include "host/workspace.h"
#include "incidents/run.h"

/* Every line that is added to an agent's context or a terminal starts with this. */
#define OWN_LINE_PREFIX "reflect: "

struct caller {
    const char *conversation; /* this and `key` may be NULL */
    const char *key;
    bool is_hook; /* so another call will soon follow, and can tidy the store */
};

/* Appends the lessons to show and any invitation to write one, or nothing. A run that opens and
 * closes no incident is not recorded. */
int record_run(struct workspace *workspace, const struct run_input *input, struct caller caller,
               struct buffer *notes, struct error *error);

/* Runs a script as one transaction with no sync, which the hook's notes are not worth. When an
 * agent awaits the answer, a short write-ahead log is left for a later process to fold in. */
int write_lightly(struct workspace *workspace, const char *script, struct variables *variables,
                  bool is_awaited, struct error *error);

/* Appends the lines in a script's `result`, each with the prefix. */
void add_notes(struct buffer *notes, const struct variables *variables);
