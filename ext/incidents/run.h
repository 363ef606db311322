/* One run of a command line: what it ran, and what it showed. The line is read once and the output
 * parsed once, here, and no store is needed. */
#pragma once

#include "incidents/command_line.h"
#include "incidents/lookup.h"
#include "lessons/signals.h"

/* Anything may be absent but one of `output` and `report`. */
struct run_input {
    struct span command;
    struct span output;
    struct span report;
    const char *evaluator;
    const char *directory;
    struct ending ending;
    bool is_interrupted;
    bool is_cut;
};

/* The diagnostics of a run that have one fingerprint. */
struct run_error {
    struct diagnostic diagnostic; /* the first of them, redacted */
    const struct step *step;
    struct run_error *same_as; /* NULL, or an earlier error that this is another form of */
    bool spans_files;
    bool spans_tests;
};

struct run {
    const char *command; /* redacted, like the line and the checkout */
    const char *checkout;
    struct command_line line;
    struct step misused; /* stands for a command that only shows things, and was used wrongly */
    struct ending ending;
    struct span output;
    struct report report;
    struct log_reader *reader;
    bool is_interrupted;
    struct run_error *errors; /* the first MOST_CAUSES that are this run's own */
    size_t error_count;
};

/* Close the run whatever becomes of the lookup. */
void run_read(struct lookup *lookup, const struct run_input *input, struct run *run);
void run_close(struct run *run);

/* The step that printed the error, or NULL when the error is not this run's own. */
const struct step *run_step_of(const struct run *run, const struct diagnostic *error);

/* Whether there is evidence that the step passed. */
bool run_step_passed(const struct run *run, const struct step *step);

/* The part of the line whose words the error names most, or NULL. */
const struct part *run_blamed_part(const struct run *run, const struct diagnostic *error);

/* Whether the message has this word of a command as a word of its own. */
bool message_names(const char *message, struct span word);

static inline bool step_has_parser(const struct step *step, const char *parser) {
    return step->known && step->known->parser && span_is(span_of(parser), step->known->parser);
}
