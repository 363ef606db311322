/* The hook may not fail or complain, so its faults go to a small log in the user's state folder. */
#pragma once

#include "base/arena.h"

/* NULL when there is no home folder. */
const char *fault_log_path(struct arena *arena);

/* From now on, a crash or the passing of this time is logged and ends the process with status 0. */
void faults_guard_process(int milliseconds);

struct second_try {
    const char *const *words;
    struct span input;
};

/* The program to leave running in the background if the time runs out, or NULL for none. */
void faults_set_second_try(const struct second_try *next);

/* Adds a line, after faults_guard_process. Safe in a signal handler. */
void fault_log_add(const char *message);
