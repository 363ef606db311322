#include "remedies/culprit.h"

#include "incidents/same_error.h"
#include "remedies/remedy.h"

const struct run_error *run_first_cause(const struct run *run) {
    const struct run_error *first = NULL;
    for (size_t i = 0; i < run->error_count; i++) {
        const struct run_error *error = &run->errors[i];
        const struct diagnostic *diagnostic = &error->diagnostic;
        if (!error_states_cause(diagnostic) || !error->step->part) {
            continue;
        }
        if (diagnostic->is_misuse || error_is_missing(diagnostic)) {
            return error;
        }
        first = first ? first : error;
    }
    return first;
}

/* Whether the log has the command's last word, which names a script. An error that is in no file is
 * the program's own, and may name its subcommand instead. */
static bool is_heard_of(const struct run *run, const struct run_error *error,
                        const struct simple_command *command) {
    const char *last = command->words[command->count - 1];
    const char *subcommand = command->words[command->count > 1];
    return (strlen(last) > 1 && span_has(run->output, last)) ||
           (!error->diagnostic.file && ascii_is_alpha(*subcommand) &&
            strcmp(subcommand, "run") != 0 && span_has(run->output, subcommand));
}

/* Of several commands in one line, the last that the log tells of. Those after it never ran. */
static const struct part *last_heard_of(const struct run *run, const struct run_error *error) {
    const struct part *guess = error->step->part;
    const struct part *heard = guess;
    for (const struct step *step = run->line.steps; step < run->line.steps + run->line.count;
         step++) {
        if (step->part && is_heard_of(run, error, &step->part->command)) {
            heard = step->part;
        }
        if (step->part == guess) {
            return heard;
        }
    }
    return guess;
}

const struct part *run_culprit(const struct run *run, const struct run_error *error) {
    const struct part *guess = error->step->part;
    if (step_has_parser(error->step, error->diagnostic.evaluator)) {
        return guess;
    }
    const struct part *blamed = run_blamed_part(run, &error->diagnostic);
    if (blamed) {
        return blamed->role == ROLE_ENTERS ? guess : blamed;
    }
    const struct part *heard = last_heard_of(run, error);
    return span_is(span_of(heard->command.words[0]), guess->command.words[0]) ? heard : guess;
}
