/* Reads a tool's output, piece by piece and in bounded memory, into a verdict and typed errors. */
#pragma once

#include "base/buffer.h"
#include "classify/classify.h"

enum { MAX_MESSAGE_SIZE = 1000, MAX_DIAGNOSTICS = 10000 };

/* How far a tool had come when it met an error. An error hides those of later stages. */
enum failure_stage {
    STAGE_SETUP,
    STAGE_SYNTAX,
    STAGE_NAMES,
    STAGE_TYPES,
    STAGE_LATE_CHECKS,
    STAGE_TESTS
};

struct diagnostic {
    const char *evaluator; /* the parser that found it */
    const char *file;      /* this, `code` and `test` may be NULL */
    int line;              /* this and `column` are 0 when unknown */
    int column;
    const char *code;
    const char *message;
    const char *test;
    bool is_warning;
    bool is_name_only; /* the log names what failed and gives no reason; the message is ours */
    bool is_cut;       /* the tool shortened the message, which ends in "..." */
    bool is_vague;     /* the message says that something failed, but states no cause */
    bool is_misuse;    /* the command itself was wrong: its program, a flag, the shell's syntax */
    enum failure_stage stage;
    const char *pattern_id;
    struct pattern pattern; /* its id is NULL when none fits */
    char fingerprint[FINGERPRINT_SIZE];
};

enum verdict { VERDICT_UNKNOWN, VERDICT_PASSED, VERDICT_FAILED };

struct report {
    const char *evaluator;
    enum verdict verdict;
    const char *summary;
    const struct diagnostic *diagnostics; /* in the log's order */
    size_t count;
    size_t omitted;     /* diagnostics past the limit */
    bool is_recognised; /* some parser knew the text as its tool's */
    bool is_complete;   /* no sign that the log was cut, stopped early or ran no test */
    bool ran_no_test;   /* a test runner said so */
    bool is_silent;     /* nothing was printed, but for a package manager's echo of its script */
};

/* How the command ended. */
struct ending {
    bool has_exit_code;
    int exit_code;
    const char *fault; /* NULL, or why it has no exit of its own: a time-out, a failure to start */
};

/* What is known of a log before it is read. Starts as {0}. */
struct log_source {
    const char *evaluator; /* a format, a configured evaluator or any label; NULL means "auto" */
    struct span command;   /* the command line that printed it */
    bool is_cut;           /* part of it is known to be missing */

    /* Optional: hears of each line, with the name of the format that read it or NULL. */
    void (*explain)(void *context, const char *format, struct span line);
    void *context;
};

struct log_reader;

/* Lists "auto" and every format, the config's among them, and ends the list with NULL. */
int format_names(const struct config *config, struct arena *arena, const char ***names,
                 struct error *error);

/* Checks one key of a user's [[formats]] table. An unknown key gives SQLITE_NOTFOUND. */
int format_check_key(const char *key, const char *value, bool *is_pattern, struct error *error);

/* The classifier brings the settings, with the user's formats. NULL means the defaults. The reader
 * may outlive it. */
int log_reader_start(struct classifier *classifier, const struct log_source *source,
                     struct log_reader **reader, struct error *error);

/* Pieces may end anywhere. A failure is remembered for log_reader_finish. */
void log_reader_feed(struct log_reader *reader, struct span bytes);

/* The report lives until the reader is closed. */
int log_reader_finish(struct log_reader *reader, const struct ending *ending,
                      struct classifier *classifier, struct report *report, struct error *error);
void log_reader_close(struct log_reader *reader);

/* Appends the signal: evaluator, passed, summary and errors. */
void report_add_signal(struct buffer *out, const struct report *report);

/* Appends the signal with what incidents need besides: `recognised`, `complete` and `omitted`,
 * and each error's `evaluator`, `stage` (a number) and `fingerprint`. */
void report_add_json(struct buffer *out, const struct report *report);
