/* Reads the event that an agent sends to a hook, and words the answer as that agent wants it. */
#pragma once

#include "base/json.h"
#include "parse/parse.h"

enum event_kind { EVENT_OTHER, EVENT_START, EVENT_PROMPT, EVENT_COMMAND };

struct event {
    enum event_kind kind;
    const struct hook_dialect *dialect;
    const char *name;
    const struct json *payload;
    const char *directory; /* these three may be NULL */
    const char *conversation;
    const char *key;
    struct span prompt;
    struct span command;
    const char *command_directory; /* NULL, or where the command was told to run */
};

/* What a command printed, and how it ended. */
struct command_result {
    struct span output; /* absent when it was interrupted, never ran or is still running */
    struct ending ending;
};

typedef struct command_result result_reader(struct arena *arena, const struct json *payload);

struct hook_dialect {
    const char *agent;
    const char *shell_tool;
    const char *start_event;
    const char *prompt_event;
    const char *command_event;
    const char *failure_event; /* NULL when failures come as the command event */
    result_reader *read_result;
    result_reader *read_failure;
    bool has_flat_context;
    bool may_call_twice; /* through its own settings and Claude Code's */
};

/* Ends with {0}. */
extern const struct hook_dialect hook_dialects[];

/* `agent` may be NULL. The event points into `text` and the arena. */
int event_read(struct arena *arena, const char *agent, struct span text, struct event *event,
               struct error *error);

struct command_result event_result(struct arena *arena, const struct event *event);

/* Appends the JSON that adds this text to the agent's context. */
void event_add_answer(const struct event *event, struct span context, struct buffer *out);
