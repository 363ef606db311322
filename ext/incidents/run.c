#include "incidents/run.h"

#include <signal.h>
#include <stdlib.h>

/* A shell adds this to the signal that ended a program. Python negates the signal. */
enum { EXIT_OF_SIGNALS = 128 };

/* grep and diff answer with 1, and complain with 2. */
enum { LAST_EXIT_OF_VIEWER = 2 };

int run_report_of(struct log_reader *reader, const struct ending *ending,
                  struct classifier *classifier, struct buffer *out, struct error *error) {
    struct report report;
    int code = log_reader_finish(reader, ending, classifier, &report, error);
    if (code == SQLITE_OK) {
        report_add_json(out, &report);
    }
    return out->failed ? error_no_memory(error) : code;
}

static int parse_output(const struct config *config, struct classifier *classifier,
                        const struct run_input *input, struct buffer *out, struct error *error) {
    const char *name = input->evaluator ? input->evaluator : "auto";
    const struct evaluator *configured = config_evaluator(config, name);
    struct log_reader *reader = NULL;
    int code = log_reader_open(name, configured ? configured->parser : NULL, &reader, error);
    if (code == SQLITE_OK) {
        log_reader_feed(reader, input->output);
        code = run_report_of(reader, &input->ending, classifier, out, error);
    }
    log_reader_close(reader);
    return code;
}

static const char *text_of(const struct json *object, const char *key) {
    return json_text(json_member(object, key));
}

static int by_fingerprint(const void *left, const void *right) {
    const struct run_error *a = left;
    const struct run_error *b = right;
    return strcmp(a->fingerprint, b->fingerprint);
}

static int by_fingerprint_and_position(const void *left, const void *right) {
    const struct run_error *a = left;
    const struct run_error *b = right;
    int order = by_fingerprint(a, b);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void merge_equal_errors(struct run *run) {
    qsort(run->errors, run->error_count, sizeof *run->errors, by_fingerprint_and_position);
    size_t count = 0;
    for (size_t i = 0; i < run->error_count; i++) {
        const struct run_error *next = &run->errors[i];
        if (!count || by_fingerprint(&run->errors[count - 1], next) != 0) {
            run->errors[count++] = *next;
            continue;
        }
        struct run_error *kept = &run->errors[count - 1];
        kept->file = span_is(span_of(kept->file), next->file) ? kept->file : NULL;
        kept->test = span_is(span_of(kept->test), next->test) ? kept->test : NULL;
    }
    run->error_count = count;
}

static int read_errors(struct arena *arena, struct run *run, struct error *error) {
    const struct json *errors = json_member(run->report, "errors");
    run->errors = arena_alloc(arena, (json_count(errors) + 1) * sizeof *run->errors);
    if (!run->errors) {
        return error_no_memory(error);
    }
    for (const struct json *item = json_items(errors); item; item = item->next) {
        struct run_error read = {
            .fingerprint = text_of(item, "fingerprint"),
            .first = item,
            .position = run->error_count,
            .evaluator = text_of(item, "evaluator"),
            .file = text_of(item, "file"),
            .test = text_of(item, "test"),
            .is_of_test = text_of(item, "test") != NULL,
            .stage = (enum stage)json_int(json_member(item, "stage"), STAGE_SETUP),
        };
        if (!read.fingerprint || !read.evaluator) {
            return error_set(error, SQLITE_ERROR, "report must come from reflect_report()");
        }
        if (!span_is(span_of(text_of(item, "severity")), "warning")) {
            run->errors[run->error_count++] = read;
        }
    }
    merge_equal_errors(run);
    return SQLITE_OK;
}

static int read_report(struct arena *arena, struct span text, struct run *run,
                       struct error *error) {
    struct json *report = NULL;
    int code = json_parse(arena, text, &report, error);
    if (code != SQLITE_OK) {
        return error_set(error, code, "report: %s", error->message);
    }
    if (!text_of(report, "evaluator") || !json_member(report, "complete")) {
        return error_set(error, SQLITE_ERROR, "report must come from reflect_report()");
    }
    run->report = report;
    const struct json *passed = json_member(report, "passed");
    if (json_has_type(passed, JSON_BOOLEAN)) {
        run->verdict = json_is_true(passed) ? VERDICT_PASSED : VERDICT_FAILED;
    }
    run->is_recognised = json_is_true(json_member(report, "recognised"));
    run->is_complete = json_is_true(json_member(report, "complete"));
    run->ran_no_test = span_has(span_of(text_of(report, "summary")), "no tests ran");
    return read_errors(arena, run, error);
}

/* npm and its kin echo the script that they run. */
static bool is_silent(struct span output) {
    while (output.size) {
        struct span line = span_trim(span_take_until(&output, '\n'));
        if (line.size && !span_starts(line, "> ") && !span_starts(line, "$ ")) {
            return false;
        }
    }
    return true;
}

/* A log without a command is taken for a run of its tool's usual one. */
static const char *usual_command(const struct config *config, const struct run *run) {
    const char *name = text_of(run->report, "evaluator");
    if (strcmp(name, "auto") == 0 && run->error_count) {
        name = run->errors[0].evaluator;
    }
    for (const struct dev_tool *tool = dev_tools; tool->name && strcmp(name, "auto") == 0; tool++) {
        if (tool->pass_mark && span_has(run->tail, tool->pass_mark)) {
            name = tool->parser;
        }
    }
    const struct evaluator *evaluator = config_evaluator(config, name);
    return evaluator && evaluator->command ? evaluator->command : name;
}

/* A failure that nothing explains and that printed nothing is an answer, as of `test -f`. */
static bool is_mere_status(const struct run *run, const struct run_error *error) {
    struct span message = span_of(text_of(error->first, "message"));
    return !run->is_recognised &&
           ((run->line.ends_in_viewer && run->ending.exit_code <= LAST_EXIT_OF_VIEWER) ||
            (span_starts(message, "exit code ") && span_ends(message, " and no output")));
}

/* Then any error beside a file that it shows is the file's. */
static bool every_step_passed(const struct run *run) {
    bool passed = run->ending.has_exit_code && !run->ending.exit_code;
    for (size_t i = 0; i < run->line.count; i++) {
        passed &= !run->line.steps[i].hides_exit_code;
    }
    return passed;
}

/* The last step with the error's parser, else the last that could have printed anything. */
static const struct step *step_of(const struct run *run, const struct run_error *error) {
    const struct command_line *line = &run->line;
    if (!line->count || run->is_interrupted || is_mere_status(run, error) ||
        (line->shows_files && every_step_passed(run))) {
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
    return likely && run->is_recognised ? likely : &line->steps[line->count - 1];
}

void run_read_line(struct arena *arena, const char *checkout, struct run *run) {
    command_line_read(arena, span_of(run->command), checkout, run->directory, &run->line);
    for (size_t i = 0; i < run->error_count; i++) {
        run->errors[i].step = step_of(run, &run->errors[i]);
    }
}

static bool ends_by_interrupt(int status, struct span tail) {
    /* What a program says when it catches the signal, or when its child does not. */
    static const char *const marks[] = {"! KeyboardInterrupt !", "(signal: 2, SIGINT",
                                        "] Interrupt\n", "\nsignal: interrupt\n"};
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

int run_read(struct arena *arena, const struct config *config, struct classifier *classifier,
             const struct run_input *input, struct run *run, struct error *error) {
    struct span output = input->output;
    struct span tail =
        span_from(output, output.size > RUN_TAIL_SIZE ? output.size - RUN_TAIL_SIZE : 0);
    *run = (struct run){
        .directory = input->directory,
        .ending = input->ending,
        .is_interrupted = input->is_interrupted || ends_by_interrupt(input->ending.exit_code, tail),
        .is_silent = output.data && is_silent(output),
        .tail = tail,
    };
    struct span report = input->report;
    int code = SQLITE_OK;
    if (!report.data) {
        struct buffer made = {0};
        code = parse_output(config, classifier, input, &made, error);
        report = arena_take(arena, &made);
    }
    code = code == SQLITE_OK ? read_report(arena, report, run, error) : code;
    if (code != SQLITE_OK) {
        return arena->failed ? error_no_memory(error) : code;
    }
    run->command =
        input->command.data ? arena_copy(arena, input->command) : usual_command(config, run);
    run_read_line(arena, input->checkout, run);
    return arena->failed ? error_no_memory(error) : SQLITE_OK;
}

const struct run_error *run_find_error(const struct run *run, const char *fingerprint) {
    return bsearch(&(struct run_error){.fingerprint = fingerprint}, run->errors, run->error_count,
                   sizeof *run->errors, by_fingerprint);
}

bool run_has_own_errors(const struct run *run) {
    for (size_t i = 0; i < run->error_count; i++) {
        if (run->errors[i].step) {
            return true;
        }
    }
    return false;
}
