/* Records a run for the hook and for `reflect run`, touching the store as little as it can. */
#pragma once

#include "host/workspace.h"
#include "incidents/run.h"

/* Every line that is added to an agent's context or a terminal starts with this. */
#define OWN_LINE_PREFIX "reflect: "

/* All but `command` or `output` may be absent. */
struct finished_command {
    struct span command;
    struct span output;
    struct span report;    /* the JSON of reflect_report; `output` is then only the log's end */
    const char *directory; /* where the line started, or where its own `cd` left the shell */
    struct ending ending;
    bool is_cut; /* part of the output is missing */
    const char *conversation;
    const char *key;  /* a second run with this key and conversation is ignored */
    const char *time; /* NULL means now */
};

/* Each of these takes a loaded workspace, and appends prefixed lines to `notes`. */

/* The notes are valid even when recording then fails. */
int record_command(struct workspace *workspace, const struct finished_command *command,
                   struct buffer *notes, struct error *error);

/* The briefing. */
int record_start(struct workspace *workspace, struct buffer *notes, struct error *error);

/* What the conversation was shown may be shown again, and gets no vote for that showing. */
int record_context_dropped(struct workspace *workspace, const char *conversation,
                           struct error *error);

/* A file was edited, so the next pass may owe nothing to the commands before it. */
int record_edit(struct workspace *workspace, const char *conversation, struct error *error);

/* The same for history, inside the caller's transaction. Nothing is shown, voted on or invited. */
int record_past_command(struct store *store, const struct finished_command *command,
                        struct error *error);
int record_past_edit(struct store *store, const char *conversation, struct error *error);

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
