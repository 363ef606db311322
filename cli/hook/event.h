/* Reads the event that an agent sends to a hook, and words the answer as that agent wants it. */
#pragma once

#include "agents/agents.h"

struct event {
    enum event_kind kind;
    const struct agent *agent;       /* the sender, whatever the command line says */
    const struct hook_event *source; /* its row in the agent's table; NULL for EVENT_OTHER */
    const char *name;
    const char *directory; /* this and `conversation` may be NULL */
    const char *conversation;
    bool keeps_context; /* a start that resumes, with the briefing still there */
    bool drops_context; /* a start after compaction */
    bool had_no_start;  /* it is from a subagent that gets no start event */
    struct span prompt;
    struct finished_command command; /* before it runs, it has no result */
    const char **files;              /* that were edited */
    size_t file_count;
};

/* The event points into `text` and the arena. */
int event_read(struct arena *arena, const struct agent *agent, struct span text,
               struct event *event, struct error *error);

/* Appends the JSON that adds this text to the agent's context or, before a command, that refuses
 * the command with this reason. */
void event_add_answer(const struct event *event, struct span text, struct buffer *out);
