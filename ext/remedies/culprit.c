#include "remedies/culprit.h"

#include "incidents/same_error.h"
#include "remedies/remedy.h"

const struct run_error *run_first_cause(const struct run *run) {
    const struct run_error *first = NULL;
    for (const struct run_error *error = run->errors; error < run->errors + run->error_count;
         error++) {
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

/* Of several scripts in one line, the last whose name the log has. Those after it never ran. */
static const struct part *last_heard_of(const struct run *run, const struct part *guess) {
    const struct part *heard = guess;
    for (const struct step *step = run->line.steps; step < run->line.steps + run->line.count;
         step++) {
        const struct simple_command *command = step->part ? &step->part->command : NULL;
        if (command && span_has(run->output, command->words[command->count - 1])) {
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
    const struct part *heard = last_heard_of(run, guess);
    return span_is(span_of(heard->command.words[0]), guess->command.words[0]) ? heard : guess;
}
