/* The one way to start another program. */
#pragma once

#include "base/arena.h"

#include <signal.h>
#include <sys/types.h>

/* For a standard stream, in place of a descriptor. */
enum { PROCESS_SAME_AS_OURS = 0, PROCESS_NOTHING = -1 };

enum process_standing {
    PROCESS_BESIDE_US,  /* in our process group; signals that we ignore stay ignored */
    PROCESS_OWN_GROUP,  /* its id is also its group's, and every signal has its default */
    PROCESS_OWN_SESSION /* the same, and out of our terminal's reach */
};

struct process_plan {
    const char *const *words;     /* ended by NULL; the first is looked up in our PATH */
    const char *const *variables; /* NULL, or NAME=VALUE ended by NULL, laid over ours */
    const char *directory;        /* NULL for ours */
    int input, output, errors;
    enum process_standing standing;
    const sigset_t *blocked_signals; /* NULL for none */
};

/* These three return 0 or an errno value. */

/* Neither end is inherited, or is one of the three standard descriptors. */
int process_pipe(int ends[2]);
int process_start(const struct process_plan *plan, pid_t *pid);

/* Starts it in its own session with no input or output, and leaves nothing to wait for. */
int process_detach(const struct process_plan *plan);

/* Copies this process into its own session, with no input or output. True in the copy. This and
 * the next are safe in a signal handler. */
bool process_fork_detached(void);

/* Starts the program at the path words[0] in its own session, with `input` to read. */
void process_detach_with_input(const char *const *words, struct span input);

/* The exit status, 128 plus the signal that ended it, or -1. */
int process_wait(pid_t pid);

/* The path of the running program, and of another in its folder. NULL when it is not known. */
const char *own_program(struct arena *arena);
const char *sibling_program(struct arena *arena, const char *name);
