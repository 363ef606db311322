/* Records what the hook, `reflect run` and `reflect learn` see, touching the store as little as it
 * can. */
#pragma once

#include "host/workspace.h"
#include "parse/parse.h"

/* Every line that is added to an agent's context or a terminal starts with this. */
#define OWN_LINE_PREFIX "reflect: "

/* All but `command` or `output` may be absent. */
struct finished_command {
    struct span command;
    struct span output;
    struct span report;    /* the JSON of reflect_report; `output` is then only the log's end */
    const char *directory; /* where the line started, or where its own `cd` left the shell */
    struct ending ending;
    bool is_cut;        /* part of the output is missing */
    bool is_for_person; /* who is told at every failure, and can wait for the disk */
    bool is_late;       /* the hook ran out of time, so nobody hears the notes */
    const char *conversation;
    const char *key;  /* a second run with this key and conversation is ignored */
    const char *time; /* NULL means now */
};

/* Each of these takes a loaded workspace, and appends prefixed lines to `notes`. */

/* The notes are valid even when recording then fails. If the store stays locked, a process of its
 * own goes on waiting, and this returns SQLITE_BUSY. */
int record_command(struct workspace *workspace, const struct finished_command *command,
                   struct buffer *notes, struct error *error);

/* The briefing. */
int record_start(struct workspace *workspace, struct buffer *notes, struct error *error);

/* What the conversation was shown may be shown again, and gets no vote for that showing. The
 * store must exist. */
int record_context_dropped(struct workspace *workspace, const char *conversation,
                           struct error *error);

/* A file was edited, so the next pass may owe nothing to the commands before it. */
int record_edit(struct workspace *workspace, struct error *error);

/* The same for history, inside the caller's transaction. Nothing is shown, voted on or invited. */
int record_past_command(struct store *store, const struct finished_command *command,
                        struct error *error);
int record_past_edit(struct store *store, struct error *error);
