/* What is known of a log so far: shared by the reader, the drafts and the verdict. */
#pragma once

#include "parse/catalog.h"
#include "parse/findings.h"

struct log {
    struct arena *arena;
    struct catalog *catalog;
    uint64_t number;           /* among the logs that the catalog has read, from 1 */
    struct parser **by_format; /* a parser is made when its format first has a use */
    struct parser *parsers;    /* those made, linked by `next` in the order of their formats */
    struct parser *named;      /* NULL for auto */
    struct parser *running;    /* whose tests have begun and not ended */
    struct parser *closer;     /* whose closing report is the last thing of note in the log */
    struct parser *paused;     /* whose last line, with nothing after it, left no work open */
    struct findings findings;
    size_t position;
    size_t suspect_at;          /* the last line that sounds like a failure */
    size_t lines_after_suspect; /* without its details and harmless ones */
    struct field above;         /* the last line with text */
    struct field heading;       /* the last line without indentation that no format took */
    bool run_failed;
    bool failed_outside_tests; /* so no test can have merely printed it */
    /* Workspace runners mix the lines of several tasks. Each is known by a hash of its prefix. */
    uint64_t source, running_source, run_failed_source;
    const char *unreadable; /* NULL, or why the text cannot be read */
    struct error warning;   /* about a regex that was skipped, or empty */
    bool skipped_regex;     /* so a line may have gone unread */
    size_t text_lines;      /* but for a package manager's echo of its script */
    bool is_cut;
    bool is_out_of_memory;
};

/* The format's parser, made on first use. NULL when out of memory, which the log remembers. */
struct parser *log_parser(struct log *log, const struct format *format);

/* Fills in all of the report but its evaluator. `tail` is the end of the output. */
int log_judge(struct log *log, const struct ending *ending, struct span tail,
              struct classifier *classifier, struct report *report, struct error *error);
