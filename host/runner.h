/* Runs an evaluator's command without blocking its caller. */
#pragma once

#include "parse/parse.h"

struct runner_request {
    const char *command; /* for sh -c */
    const char *directory;
    const char *checkout; /* its .venv/bin and node_modules/.bin lead PATH, after the directory's */
    const char *name;     /* the evaluator's, to name the time-out key */
    int timeout_secs;
    struct log_reader *reader; /* is fed stdout and stderr, in the order written */
};

struct runner;

/* NULL only when out of memory: a command that cannot start ends at once with a fault. */
struct runner *runner_start(const struct runner_request *request);

/* What to poll for input (-1: nothing), and the longest wait before runner_step is due. */
int runner_descriptor(const struct runner *runner);
int runner_wait_milliseconds(const struct runner *runner);

/* Does a bounded amount of work. True once the command has ended and its group is gone. */
bool runner_step(struct runner *runner);

/* Asks the group to end. Later steps insist. */
void runner_cancel(struct runner *runner);

/* Valid after the last step, until the runner is freed. */
const struct ending *runner_ending(const struct runner *runner);

/* Kills whatever still runs. */
void runner_free(struct runner *runner);
