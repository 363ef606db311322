/* What is registered with each agent, for `reflect doctor`. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum part_state {
    PART_NOT_SUPPORTED, /* the agent has no hooks */
    PART_ABSENT,
    PART_INCOMPLETE, /* some events lack the hook */
    PART_PROGRAM_MISSING,
    PART_REGISTERED,
    PART_UNREADABLE,
};

struct registered_part {
    enum part_state state;
    const char *file;
    const char *program; /* as registered, or NULL */
    const char *fault;   /* why the file is unreadable */
};

struct registration {
    const char *agent;
    bool is_for_user;
    struct registered_part server;
    struct registered_part hooks;
};

/* One registration for each agent and each scope that it has, in the arena. Changes nothing, and
 * fails only when out of memory. `reflect install --agent NAME [--user]` mends an incomplete part
 * or a missing program. */
int agents_survey(struct arena *arena, const char *checkout, struct registration **registrations,
                  size_t *count, struct error *error);
