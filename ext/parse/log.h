/* What is known of a log so far: shared by the reader, the drafts and the verdict. */
#pragma once

#include "parse/findings.h"

enum { FORMAT_COUNT = 16 };

/* In the order in which they are offered a line. */
extern const struct format *const formats[FORMAT_COUNT];

struct log {
    struct parser parsers[FORMAT_COUNT];
    struct parser *named;   /* NULL for auto */
    struct parser *running; /* whose tests have begun and not ended */
    struct parser *resting; /* whose last line, with nothing after it, left no work open */
    struct findings findings;
    size_t position;
    size_t last_tally_at;
    bool run_failed;
    bool failed_outside_tests; /* so no test can have merely printed it */
    /* Workspace runners mix the lines of several tasks. Each is known by a hash of its prefix. */
    uint64_t source, running_source, run_failed_source;
    bool has_text;
    bool is_cut;
    bool is_out_of_memory;
};

/* Fills in all of the report but its evaluator. `tail` is the end of the output. */
int log_judge(struct log *log, const struct ending *ending, struct span tail,
              struct classifier *classifier, struct arena *arena, struct report *report,
              struct error *error);
