/* All that the parser of one format sees. Each file in formats/ defines a `struct format`, and
 * catalog.c lists it. The formats that are data all run on data/engine.c.
 *
 * A parser is offered clean lines and says whether it took each. The one that took the last line
 * is asked first, which is how it reads a block and keeps others out of it. It fills in a draft
 * for each diagnostic, which is kept when the next one begins or another parser takes a line. */
#pragma once

#include "base/json.h"
#include "parse/parse.h"
#include "parse/scan.h"

/* Text that is cut, between characters, at its limit. What must be cut is redacted first, since
 * half a secret can no longer be recognised. */
struct field {
    size_t size;
    char data[MAX_MESSAGE_SIZE];
};

void field_set(struct field *field, struct span text);

/* Appends non-empty text, after the separator unless the field is empty. */
void field_add(struct field *field, const char *separator, struct span text);

static inline struct span field_span(const struct field *field) {
    return (struct span){field->data, field->size};
}

struct line {
    struct span whole; /* without white space at its end */
    struct span text;  /* the same, cut to a length that is quick to search */
    struct span body;  /* the text without its indentation */
    size_t indent;
    size_t number;
    bool was_searched; /* for a place, by line_find_place */
    bool has_place;    /* the body starts "file:1:2" */
    struct place place;
    struct span after_place;
    bool was_filtered; /* for the patterns that could match it, by engine_candidates */
    struct line_pattern *candidates;
    bool is_doubtful; /* it was taken, but only a later line can confirm that it is this tool's */
    bool is_harmless; /* it may follow a closing report without putting it in doubt */
};

void line_init(struct line *line, struct span text);

/* Fills in the line's place. */
bool line_find_place(struct line *line);

/* How surely a diagnostic means that the run failed, the surest first. */
enum proof {
    PROOF_FIRM,   /* the tool's own report */
    PROOF_CRASH,  /* unless a test runner lives to print its summary */
    PROOF_LOGGED, /* the same, and not at exit 0 */
    PROOF_GUESS,  /* only to explain a failure that nothing else explains */
};

/* A runner names a failed test up to three times. They make one diagnostic, in which the fields
 * of a later kind win. */
enum mention { MENTION_NONE, MENTION_PROGRESS, MENTION_LIST, MENTION_DETAIL };

struct draft {
    bool is_open;
    bool is_warning;
    bool is_misuse;
    bool is_vague;      /* a place with the text around it */
    bool is_in_library; /* so a frame of the user's code is still wanted */
    enum failure_stage stage;
    enum proof proof;
    enum mention mention;
    uint64_t key; /* what the mentions of one test share; 0 stands for a hash of `test` */
    int line;
    int column;
    size_t cause_rank; /* not 0 for a line that may state a failure's cause; the lowest is best */
    size_t serial;
    size_t position;           /* the number of the log's line */
    const struct parser *host; /* the other tool whose tests were running */
    struct field file, code, test, message;
};

/* The lines that continue a diagnostic of a format that is data. */
struct block_of_lines {
    const struct entry *entry; /* NULL when none is open */
    uint64_t source;
    size_t serial; /* of its draft */
    int message_lines;
    bool follows_message;
    bool has_cause; /* its message came from a line that states one */
};

struct parser {
    const struct format *format;
    struct parser *next;
    struct log *log;
    void *state;   /* `state_size` bytes that start as zeros */
    bool is_named; /* the caller said that the log is this tool's */
    struct draft draft;

    bool is_open; /* so its entries that wait for `opens` or `command` apply */
    struct block_of_lines block;
    struct context *context;

    bool wants_bytes; /* it is within a structured report, whose lines must not be cleaned */
    bool is_recognised;
    bool awaits_ending;
    bool is_partial; /* the tool stopped early, or its output is damaged */
    bool has_tally;
    bool ran_tests;         /* though it does not count them */
    int64_t passed, failed; /* tests, by the tool's summaries */
    int64_t counted;        /* errors, by the tool's summaries */
    int64_t found;          /* errors, by us */
    bool has_errors;        /* among those that the verdict counts */
    size_t tests_ended_at, tally_at, closed_at;
    struct field failure; /* a closing line that reports failure */
    size_t failed_at;
    const struct parser *failure_host;
};

struct format {
    const char *name;
    size_t state_size;
    const char *language; /* whose rules name its errors; NULL for all */
    bool has_ending;      /* the tool always closes with a summary */
    bool repeats;         /* the tool prints one diagnostic several times */
    bool (*read_line)(struct parser *parser, struct line *line);
    void (*leave)(struct parser *parser);   /* another parser took a line, or the log ended */
    void (*release)(struct parser *parser); /* frees what the state owns */
    const char *json_marker;                /* text that every JSON report of the tool contains */
    void (*read_json)(struct parser *parser, const struct json *root);

    /* The catalog fills these in. */
    size_t number;
    bool has_entries;
    bool is_users;
};

/* Keeps the open draft and starts another. */
struct draft *draft_begin(struct parser *parser, enum failure_stage stage, struct span message);
struct draft *draft_begin_test(struct parser *parser, enum mention mention, struct span test);
void draft_end(struct parser *parser);

void draft_set_place(struct draft *draft, const struct place *place);
void draft_set_url(struct draft *draft, struct span url); /* the file, from a URL or part of one */

/* For the frames of a stack, to find the deepest in the user's code: the first takes them
 * outermost first, the second innermost first. */
void draft_descend(struct draft *draft, const struct place *frame);
void draft_ascend(struct draft *draft, const struct place *frame);

/* Takes the message, unless there is one, and the place from a failure's text in any language. */
void draft_read_trace(struct draft *draft, struct span trace);

/* What other parsers find between these two was only printed by a test. */
void tests_begin(struct parser *parser);
void tests_end(struct parser *parser);

/* A test runner's summary. Summaries add up. */
void tests_tally(struct parser *parser, int passed, int failed, struct span summary);

/* The tool's closing line, with the number of errors that it counts. */
void tool_ended(struct parser *parser, int errors, struct span summary);

/* The tool has summed up one part of its work. A log that ends here passes, but is not complete. */
void tool_paused(struct parser *parser);

/* The tool says that it failed. The line becomes the error if the parser finds no other. */
void tool_failed(struct parser *parser, struct span summary);

/* Something says that the run failed, but not why. The end of the output may. */
void run_failed(struct parser *parser);

/* The tool's report is damaged and may hide errors, so the run does not pass. */
void report_unreadable(struct parser *parser, const char *what, const char *reason);

void parser_out_of_memory(struct parser *parser);

/* A member's string, absent when it is none; and a place from three members. */
struct span json_span(const struct json *object, const char *key);
struct place json_place(const struct json *object, const char *file, const char *line,
                        const char *column);

/* How far Python or Node had come when it raised this. */
enum failure_stage stage_of_exception(struct span message, enum failure_stage otherwise);
