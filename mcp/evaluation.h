/* A call of evaluate_output. Its evaluators run one after another while other calls are served. */
#pragma once

#include "call.h"
#include "host/runner.h"

struct planned_run {
    const char *name;
    const char *command; /* NULL: parse the output that was given */
    const char *directory;
    int timeout_secs;
};

struct evaluation {
    struct evaluation *next;
    const struct tool *tool;
    struct recipient to;
    struct span progress_token; /* absent when the client wants no progress */
    struct variables variables; /* its arena holds all text of this struct */
    const char *directory;
    bool has_given_directory; /* which goes before an evaluator's own */
    const char *checkout;

    struct planned_run *runs;
    size_t run_count;
    size_t finished_count;
    struct log_reader *reader;
    struct runner *runner;
    int progress;
    int64_t next_progress_ms;
    bool is_cancelled;

    struct buffer signals; /* JSON arrays, still open */
    struct buffer reports;
    size_t omitted_errors;
    bool has_failure;
};

/* Takes the variables over. After a refusal, which is sent, the result is NULL. */
struct evaluation *evaluation_start(struct workspace *workspace, const struct tool *tool,
                                    const struct recipient *to, const struct json *progress_token,
                                    struct variables *variables);

/* Does what is due. True once it has replied, or was cancelled and has no child left. */
bool evaluation_step(struct evaluation *evaluation, struct workspace *workspace);

/* The longest wait before the next step. */
int evaluation_wait_milliseconds(const struct evaluation *evaluation);

void evaluation_cancel(struct evaluation *evaluation);
void evaluation_free(struct evaluation *evaluation);
