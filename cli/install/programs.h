/* How an agent's settings name our programs, so that the names go on working. */
#pragma once

#include "install/changes.h"

struct programs {
    const char *hook;
    const char *server;
};

/* The running program, and the server beside it. NULL where that cannot be told. */
struct programs programs_running(struct arena *arena);

/* The same, checked. Programs in a package runner's cache are first copied out of it, through
 * `changes`. With `may_use_path`, they go by their bare names if the PATH leads to them. */
int programs_to_register(struct changes *changes, bool may_use_path, struct programs *programs,
                         struct error *error);
