/* What is registered with an agent. Nothing here changes a file. */
#pragma once

#include "agents/agents.h"

enum part_state {
    PART_ABSENT,
    PART_UNREADABLE,
    PART_PROGRAM_MISSING,
    PART_INCOMPLETE, /* installing again would add an event or a setting */
    PART_REGISTERED,
};

struct registered_part {
    enum part_state state;
    const char *file;
    const char *program; /* as registered, or NULL */
    const char *fault;   /* why the file is unreadable */
};

/* `folder` is where the project's files are. */
struct registered_part survey_server(struct arena *arena, const struct agent *agent,
                                     enum scope scope, const char *folder);

/* `event` may be NULL, for all of them. */
struct registered_part survey_hooks(struct arena *arena, const struct agent *agent,
                                    enum scope scope, const char *folder,
                                    const struct hook_event *event);
