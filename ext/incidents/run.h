/* One run of a command line: what it ran, and what it showed. */
#pragma once

#include "base/json.h"
#include "incidents/command_line.h"
#include "parse/parse.h"
#include "session/session.h"

/* Only the end of the output is needed beside a report. */
enum { RUN_TAIL_SIZE = 4096 };

/* Anything may be absent but one of `output` and `report`. */
struct run_input {
    struct span command;
    struct span output;
    struct span report;
    const char *evaluator;
    const char *directory;
    const char *checkout;
    struct ending ending;
    bool is_interrupted;
};

/* All the errors of a run that have one fingerprint. */
struct run_error {
    const char *fingerprint;
    const struct json *first;
    size_t position;
    const char *evaluator;
    const char *file; /* this and `test` are NULL unless they all agree */
    const char *test;
    bool is_of_test;
    enum stage stage;
    const struct step *step; /* NULL when it is not this run's own */
};

struct run {
    const char *command;
    const char *directory; /* may be NULL */
    struct command_line line;
    struct ending ending;
    const struct json *report;
    enum verdict verdict;
    bool is_interrupted;
    bool is_recognised;
    bool is_complete;
    bool ran_no_test;
    bool is_silent;
    struct span tail;
    struct run_error *errors; /* sorted by fingerprint */
    size_t error_count;
};

/* Needs no store. The classifier is used only when there is no report. */
int run_read(struct arena *arena, const struct config *config, struct classifier *classifier,
             const struct run_input *input, struct run *run, struct error *error);

/* Reads its command into steps, and gives each error its step. `checkout` may be NULL. */
void run_read_line(struct arena *arena, const char *checkout, struct run *run);

/* Reads a log into the JSON of reflect_report, appended to `out`. */
int run_report_of(struct log_reader *reader, const struct ending *ending,
                  struct classifier *classifier, struct buffer *out, struct error *error);

const struct run_error *run_find_error(const struct run *run, const char *fingerprint);

/* Whether it would open or continue any incident. */
bool run_has_own_errors(const struct run *run);

static inline bool step_has_parser(const struct step *step, const char *parser) {
    return step->known && step->known->parser && span_is(span_of(parser), step->known->parser);
}
