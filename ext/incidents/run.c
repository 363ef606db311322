#include "incidents/run.h"

#include "incidents/same_error.h"

#include <signal.h>

/* A shell adds this to the signal that ended a program. Python negates the signal. */
enum { EXIT_OF_SIGNALS = 128 };

/* grep and diff answer with 1, and complain with 2. */
enum { LAST_EXIT_OF_VIEWER = 2 };

enum { TAIL_SIZE = 4096, MOST_BLAMED_WORDS = 256 };

static bool hides_exit_code(const struct command_line *line) {
    bool hides = !line->count && line->parts && line->parts->next;
    for (size_t i = 0; i < line->count; i++) {
        hides |= line->steps[i].hides_exit_code;
    }
    return hides;
}

static bool exited_well(const struct run *run) {
    return run->ending.has_exit_code && !run->ending.exit_code;
}

bool run_step_passed(const struct run *run, const struct step *step) {
    const struct report *report = &run->report;
    if (report->verdict == VERDICT_FAILED || run->is_interrupted) {
        return false;
    }
    if (exited_well(run) && !step->hides_exit_code) {
        return report->verdict == VERDICT_PASSED || hides_exit_code(&run->line);
    }
    /* Only the output can tell. A known tool that ran to its end in silence has passed. */
    if (report->is_silent) {
        return exited_well(run) && step->known && step->filter <= FILTER_HEAD;
    }
    bool sums_up_once = step->known && step->known->sums_up_once;
    bool shows_end = step->filter <= (sums_up_once ? FILTER_HEAD : FILTER_TAIL) ||
                     (step->filter == FILTER_REDIRECTED && run->line.shows_files);
    /* The verdict is the last tool's, so an earlier one must report its own pass. */
    bool has_spoken =
        step == &run->line.steps[run->line.count - 1] ||
        (step->known && step->known->pass_mark && span_has(run->output, step->known->pass_mark));
    return report->verdict == VERDICT_PASSED && report->is_recognised && report->is_complete &&
           shows_end && has_spoken;
}

static bool continues_word(char c) {
    return ascii_is_alnum(c) || c == '_' || c == '-';
}

bool message_names(const char *message, struct span word) {
    for (struct span rest = span_of(message); word.size > 1 && rest.size >= word.size;
         rest = span_from(rest, 1)) {
        if (span_same(span_head(rest, word.size), word) && !continues_word(rest.data[word.size]) &&
            (rest.data == message || !(continues_word(rest.data[-1]) ||
                                       (rest.data[-1] == '.' && ascii_is_alpha(*word.data))))) {
            return true;
        }
    }
    /* getopt names a short option without its dash: "invalid option -- 'A'". */
    const char *letter = strstr(message, " -- ");
    if (!letter || word.size < 2 || word.data[0] != '-' || word.data[1] == '-') {
        return false;
    }
    letter += strlen(" -- ") + (letter[strlen(" -- ")] == '\'');
    return *letter && !continues_word(letter[1]) && memchr(word.data + 1, *letter, word.size - 1);
}

const struct part *run_blamed_part(const struct run *run, const struct diagnostic *error) {
    const struct part *blamed = NULL;
    size_t most = 1;
    size_t seen = 0;
    for (const struct part *part = run->line.parts; part; part = part->next) {
        size_t named = 0;
        for (size_t i = 0; i < part->command.count && seen++ < MOST_BLAMED_WORDS; i++) {
            /* Quoted text is a pattern, which a search prints when it finds it. */
            const char *word = part->command.words[i];
            named += part->command.spellings[i] == word &&
                     message_names(error->message, span_of(word)) &&
                     (part->role == ROLE_RUNS || !i || *word == '-' || strpbrk(word, "*?[") ||
                      part->role == ROLE_ENTERS);
        }
        if (named >= most &&
            (part->role == ROLE_RUNS || part->role == ROLE_ENTERS || error->is_misuse)) {
            most = named;
            blamed = part;
        }
    }
    return blamed;
}

/* A failure that nothing explains is an answer, as of `test -f` or of a grep that found nothing. */
static bool is_mere_status(const struct run *run) {
    return !run->report.is_recognised &&
           (run->report.is_silent ||
            (run->line.ends_in_viewer && run->ending.exit_code <= LAST_EXIT_OF_VIEWER));
}

/* The last step with the error's parser, else the last that could have printed anything. */
const struct step *run_step_of(const struct run *run, const struct diagnostic *error) {
    const struct command_line *line = &run->line;
    if (run->misused.part && error->is_misuse) {
        return &run->misused;
    }
    /* When every step passed, an error in the output comes from a file that the line shows. */
    bool is_from_file = line->shows_files && exited_well(run) && !hides_exit_code(line);
    if (!line->count || is_from_file || (is_mere_status(run) && !error->is_misuse)) {
        return NULL;
    }
    const struct step *likely = NULL;
    bool may_show_own_log = false;
    for (const struct step *step = line->steps + line->count; step-- > line->steps;) {
        if (step_has_parser(step, error->evaluator)) {
            return step;
        }
        likely = likely || (step->known && step->known->parser) ? likely : step;
        may_show_own_log |= step->filter == FILTER_REDIRECTED || step->known;
    }
    if (line->shows_files && !may_show_own_log && !run->ending.exit_code) {
        return NULL;
    }
    return likely && run->report.is_recognised ? likely : &line->steps[line->count - 1];
}

static void find_misused_viewer(struct arena *arena, struct run *run) {
    for (size_t i = 0; i < run->report.count && i < MOST_CAUSES && !run->misused.part; i++) {
        const struct diagnostic *error = &run->report.diagnostics[i];
        const struct part *part = error->is_misuse ? run_blamed_part(run, error) : NULL;
        /* With one viewer, a failure can only be its own. */
        if (!part && error->is_misuse && !run->line.count && run->ending.exit_code &&
            run->line.parts && !run->line.parts->next) {
            part = run->line.parts;
        }
        if (part && (part->role == ROLE_SHOWS || part->role == ROLE_WRITES)) {
            run->misused = (struct step){.part = part, .directory = part->directory};
            step_read(arena, run->checkout,
                      (struct words){part->command.words, part->command.count}, NULL,
                      &run->misused);
        }
    }
}

static void add_error(struct run *run, const struct diagnostic *diagnostic) {
    struct run_error *first = NULL;
    bool is_repeat = false;
    for (struct run_error *known = run->errors; known < run->errors + run->error_count; known++) {
        is_repeat |= strcmp(known->diagnostic.fingerprint, diagnostic->fingerprint) == 0;
        if (!first && same_error(&known->diagnostic, known->spans_tests, diagnostic)) {
            first = known->same_as ? known->same_as : known;
        }
    }
    if (first) {
        first->spans_files |= !span_is(span_of(first->diagnostic.file), diagnostic->file);
        first->spans_tests |= !span_is(span_of(first->diagnostic.test), diagnostic->test);
    }
    const struct step *step = run_step_of(run, diagnostic);
    if (step && !(first && is_repeat) && run->error_count < MOST_CAUSES) {
        run->errors[run->error_count++] =
            (struct run_error){*diagnostic, step, first, false, false};
    }
}

/* Whole messages go first, so that the cut forms find them. */
static void find_errors(struct lookup *lookup, struct run *run) {
    const struct report *report = &run->report;
    if (!report->count || run->is_interrupted) {
        return;
    }
    find_misused_viewer(lookup->search.arena, run);
    run->errors = arena_alloc(lookup->search.arena, MOST_CAUSES * sizeof *run->errors);
    for (int partial = 0; run->errors && partial <= 1; partial++) {
        for (size_t i = 0; i < report->count; i++) {
            const struct diagnostic *diagnostic = &report->diagnostics[i];
            if (!diagnostic->is_warning && error_is_partial(diagnostic) == partial) {
                add_error(run, diagnostic);
            }
        }
    }
    for (size_t i = 0; i < run->error_count && lookup->code == SQLITE_OK; i++) {
        lookup->code = diagnostic_redact(lookup->search.arena, &run->errors[i].diagnostic,
                                         lookup->search.error);
    }
}

static int parse_output(const struct search *search, const struct run_input *input,
                        struct run *run) {
    struct log_source source = {
        .evaluator = input->evaluator, .command = span_of(run->command), .is_cut = input->is_cut};
    struct ending ending = input->ending;
    ending.has_exit_code &= ending.exit_code || !hides_exit_code(&run->line);
    struct classifier *classifier = NULL;
    int code = session_classifier(search->session, &classifier, search->error);
    if (code == SQLITE_OK) {
        code = log_reader_start(classifier, &source, &run->reader, search->error);
    }
    if (code == SQLITE_OK) {
        log_reader_feed(run->reader, input->output);
        code = log_reader_finish(run->reader, &ending, classifier, &run->report, search->error);
    }
    return code;
}

/* A log without a command is taken for a run of its tool's usual one. */
static const char *usual_command(const struct config *config, const struct run *run) {
    const char *name = run->report.evaluator;
    for (size_t i = 0; i < run->report.count && strcmp(name, "auto") == 0; i++) {
        const struct diagnostic *diagnostic = &run->report.diagnostics[i];
        name = diagnostic->is_warning ? name : diagnostic->evaluator;
    }
    for (const struct dev_tool *tool = dev_tools; tool->name && strcmp(name, "auto") == 0; tool++) {
        if (tool->pass_mark && span_has(run->output, tool->pass_mark)) {
            name = tool->parser;
        }
    }
    const struct evaluator *evaluator = config_evaluator(config, name);
    return evaluator && evaluator->command ? evaluator->command : name;
}

static bool ends_by_interrupt(int status, struct span output) {
    /* What a program says when it catches the signal, or when its child does not. */
    static const char *const marks[] = {"! KeyboardInterrupt !", "(signal: 2, SIGINT",
                                        "] Interrupt\n", "\nsignal: interrupt\n"};
    struct span tail = span_from(output, output.size > TAIL_SIZE ? output.size - TAIL_SIZE : 0);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (span_has(tail, marks[i])) {
            return true;
        }
    }
    tail = span_trim_end(tail);
    long long signal_number = status < 0 ? -(long long)status : status - EXIT_OF_SIGNALS;
    return signal_number == SIGINT || signal_number == SIGTERM || span_ends(tail, "^C") ||
           span_ends(tail, "\nKeyboardInterrupt");
}

/* Cutting a line into words can hide what marks a secret, and dropping its quotes can reveal one,
 * so both forms are redacted. */
static void read_line(struct lookup *lookup, const char *command, const char *directory,
                      struct run *run) {
    struct command_line *line = &run->line;
    run->command = stored_text(lookup, command);
    command_line_read(lookup->search.arena, span_of(run->command), run->checkout,
                      stored_text(lookup, directory), line);
    for (struct step *step = line->steps; step < line->steps + line->count; step++) {
        step->tool = stored_text(lookup, step->tool);
        step->selection = stored_text(lookup, step->selection);
        step->directory = stored_text(lookup, step->directory);
    }
}

void run_read(struct lookup *lookup, const struct run_input *input, struct run *run) {
    const struct search *search = &lookup->search;
    *run = (struct run){
        .checkout = stored_text(lookup, search->session->checkout),
        .ending = input->ending,
        .output = input->output,
        .is_interrupted =
            input->is_interrupted || ends_by_interrupt(input->ending.exit_code, input->output),
    };
    if (input->command.data) {
        read_line(lookup, arena_copy(search->arena, input->command), input->directory, run);
    }
    if (lookup_result(lookup) != SQLITE_OK) {
        return;
    }
    if (input->report.data) {
        lookup->code =
            report_read(search->session, search->arena, input->report, &run->report, search->error);
        run->report.is_complete &= !input->is_cut;
    } else if (input->command.data && !run->line.count && exited_well(run) &&
               !hides_exit_code(&run->line)) {
        /* What a viewer printed when it succeeded is not about this run. */
        run->report = (struct report){.evaluator = "auto", .verdict = VERDICT_PASSED};
    } else {
        lookup->code = parse_output(search, input, run);
    }
    if (lookup->code == SQLITE_OK && !input->command.data) {
        read_line(lookup, usual_command(&search->session->config, run), input->directory, run);
    }
    if (lookup_result(lookup) == SQLITE_OK) {
        find_errors(lookup, run);
    }
}

void run_close(struct run *run) {
    log_reader_close(run->reader);
}
