/* Lessons that a prompt, a command or a file brings, each said once in a conversation. */
#pragma once

#include "host/workspace.h"

/* Runs a script with one parameter, whose rows are (subject, text), and appends the first few texts
 * whose subjects are new to the conversation. */
struct reminding {
    const char *script;
    const char *parameter;
    const char *conversation; /* may be NULL */
    /* A guard: it is said only if it can be noted, or the command would be refused for ever. */
    bool must_be_noted;
    size_t found; /* rows, new or not */
};

int remind(struct workspace *workspace, struct reminding *reminding, struct span value,
           struct buffer *out, struct error *error);

/* Notes a subject of the caller's own. True also when it cannot be noted. */
bool reminder_is_new(struct workspace *workspace, const char *conversation, const char *subject);

/* Of two hooks that get the same start event, true for the first. True also when it cannot tell. */
bool reminder_claim_start(struct workspace *workspace, const char *conversation);

/* Whether the subject was noted. It no longer is. */
bool reminder_take(struct workspace *workspace, const char *conversation, const char *subject);

/* Lets everything be said again. */
int reminders_forget(struct workspace *workspace, const char *conversation, struct error *error);

/* Appends each line, made printable and with reflect's prefix. */
void add_own_lines(struct buffer *out, struct span lines);
