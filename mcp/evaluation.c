#include "evaluation.h"

#include "host/files.h"
#include "host/trust.h"

enum {
    MAX_EVALUATORS = 12,
    PROGRESS_INTERVAL_MS = 1000,
    COMMAND_TIMEOUT_SECS = 60,
    MOST_LISTED = 100, /* more errors than a result has room for */
};

static int refuse_name(const struct config *config, const char *name, const char *const *formats,
                       struct error *error) {
    bool is_parsing = formats != NULL;
    struct buffer names = {0};
    for (; formats && *formats; formats++) {
        if (!config_evaluator(config, *formats)) {
            buffer_printf(&names, "%s, ", *formats);
        }
    }
    for (size_t i = 0; i < config->evaluator_count; i++) {
        buffer_printf(&names, "%s%s", i ? ", " : "", config->evaluators[i].name);
    }
    if (name) {
        error_set(error, SQLITE_ERROR,
                  "evaluators: '%.100s' is not the name of an evaluator%s. Use one of %s, or add "
                  "[eval.NAME] with a command to reflect.toml",
                  name, is_parsing ? "" : " that can be run", buffer_text(&names));
    } else {
        error_set(error, SQLITE_ERROR, "pass output to parse, or evaluators to run: %s",
                  buffer_text(&names));
    }
    buffer_free(&names);
    return SQLITE_ERROR;
}

static int check_format(const struct config *config, struct arena *arena, const char *name,
                        struct error *error) {
    const char **formats = NULL;
    int code = format_names(config, arena, &formats, error);
    for (size_t i = 0; code == SQLITE_OK && formats[i]; i++) {
        if (strcmp(formats[i], name) == 0) {
            return SQLITE_OK;
        }
    }
    return code == SQLITE_OK ? refuse_name(config, name, formats, error) : code;
}

/* Copies from the config, which may be read again while the run goes on. */
static int plan_run(struct evaluation *evaluation, const struct config *config, const char *name,
                    bool is_parsing, struct error *error) {
    struct arena *arena = &evaluation->variables.arena;
    const struct evaluator *known = config_evaluator(config, name);
    struct planned_run run = {
        .name = name, .directory = evaluation->directory, .timeout_secs = COMMAND_TIMEOUT_SECS};
    if (known) {
        run.command = is_parsing ? NULL : arena_copy(arena, span_of(known->command));
        if (known->cwd && !is_parsing && !evaluation->has_given_directory) {
            run.directory = path_join(arena, evaluation->checkout, known->cwd);
        }
        run.timeout_secs = known->timeout_secs;
    } else if (!is_parsing && config->allow_commands) {
        run.command = name;
    } else if (!is_parsing) {
        return refuse_name(config, name, NULL, error);
    } else if (strcmp(name, "auto") != 0) {
        int code = check_format(config, arena, name, error);
        if (code != SQLITE_OK) {
            return code;
        }
    }
    evaluation->runs[evaluation->run_count++] = run;
    return SQLITE_OK;
}

static int plan(struct evaluation *evaluation, const struct workspace *workspace,
                struct error *error) {
    struct variables *variables = &evaluation->variables;
    struct arena *arena = &variables->arena;
    const char *given_directory = variables_text(variables, "working_dir").data;
    evaluation->checkout = arena_copy(arena, span_of(workspace->place.checkout));
    evaluation->has_given_directory = given_directory && *given_directory;
    evaluation->directory = evaluation->has_given_directory
                                ? path_join(arena, evaluation->checkout, given_directory)
                                : evaluation->checkout;
    const char *unread = place_unread_config(&workspace->place, arena, evaluation->directory);
    if (unread) {
        variables_set_text(variables, "warning", span_of(unread));
    }
    evaluation->runs = arena_alloc(arena, MAX_EVALUATORS * sizeof *evaluation->runs);
    struct json *names = NULL;
    struct span list = variables_text(variables, "evaluators");
    int code = list.data ? json_parse(arena, list, &names, error) : SQLITE_OK;
    if (code != SQLITE_OK || arena->failed) {
        return arena->failed ? error_no_memory(error) : code;
    }

    bool is_parsing = variables_text(variables, "output").data != NULL;
    size_t most = is_parsing ? 1 : MAX_EVALUATORS;
    if (json_count(names) > most) {
        return error_set(error, SQLITE_ERROR, "evaluators: pass at most %zu%s", most,
                         is_parsing ? " together with output" : "");
    }
    if (!json_count(names)) {
        return is_parsing ? plan_run(evaluation, &workspace->config, "auto", true, error)
                          : refuse_name(&workspace->config, NULL, NULL, error);
    }
    for (const struct json *name = json_items(names); name && code == SQLITE_OK;
         name = name->next) {
        code = plan_run(evaluation, &workspace->config, json_text(name), is_parsing, error);
    }
    return arena->failed ? error_no_memory(error) : code;
}

struct evaluation *evaluation_start(struct workspace *workspace, const struct tool *tool,
                                    const struct recipient *to, const struct json *progress_token,
                                    struct variables *variables) {
    struct evaluation *evaluation = sqlite3_malloc(sizeof *evaluation);
    if (!evaluation) {
        reply_tool_error(to, "out of memory");
        return NULL;
    }
    *evaluation = (struct evaluation){.tool = tool, .to = *to, .variables = *variables};
    *variables = (struct variables){0};
    struct arena *arena = &evaluation->variables.arena;
    evaluation->to.id.data = arena_copy(arena, to->id);
    if (json_has_type(progress_token, JSON_STRING) || json_has_type(progress_token, JSON_NUMBER)) {
        evaluation->progress_token = span_of(arena_copy(arena, progress_token->source));
    }
    if (to->batch) {
        to->batch->holders++;
    }
    buffer_add_char(&evaluation->signals, '[');
    buffer_add_char(&evaluation->reports, '[');

    struct error error;
    if (plan(evaluation, workspace, &error) != SQLITE_OK) {
        reply_tool_error(to, error.message);
        evaluation_free(evaluation);
        return NULL;
    }
    return evaluation;
}

/* Keeps the first few warnings, behind the errors, so that errors are what a shortened result has.
 * The report's list must be freed. */
static bool put_errors_first(struct report *report) {
    struct diagnostic *ordered = sqlite3_malloc64((report->count + 1) * sizeof *ordered);
    size_t count = 0;
    for (int warnings = 0; ordered && warnings <= 1; warnings++) {
        for (size_t i = 0; i < report->count && (!warnings || count < MOST_LISTED); i++) {
            if (report->diagnostics[i].is_warning == warnings) {
                ordered[count++] = report->diagnostics[i];
            }
        }
    }
    report->diagnostics = ordered;
    report->count = count;
    return ordered != NULL;
}

static int add_report(struct evaluation *evaluation, struct report report, struct error *error) {
    size_t total = report.count + report.omitted;
    if (!put_errors_first(&report)) {
        return error_no_memory(error);
    }
    struct buffer *reports = &evaluation->reports;
    json_add_comma(reports);
    buffer_add_char(reports, '{');
    json_add_member(reports, "command", evaluation->runs[evaluation->finished_count].command);
    json_add_member(reports, "directory", evaluation->runs[evaluation->finished_count].directory);
    json_add_key(reports, "report");
    report_add_json(reports, &report);
    buffer_add_char(reports, '}');

    report.count = report.count < MOST_LISTED ? report.count : MOST_LISTED;
    json_add_comma(&evaluation->signals);
    report_add_signal(&evaluation->signals, &report);
    evaluation->omitted_errors += total - report.count;
    evaluation->has_failure = evaluation->has_failure || report.verdict == VERDICT_FAILED;
    sqlite3_free((void *)report.diagnostics);
    return SQLITE_OK;
}

static int finish_run(struct evaluation *evaluation, struct workspace *workspace,
                      const struct ending *ending, struct error *error) {
    struct classifier *classifier = NULL;
    struct report report;
    int code = workspace_classifier(workspace, &classifier, error);
    if (code == SQLITE_OK) {
        code = log_reader_finish(evaluation->reader, ending, classifier, &report, error);
    }
    if (code == SQLITE_OK) {
        code = add_report(evaluation, report, error);
    }
    runner_free(evaluation->runner);
    log_reader_close(evaluation->reader);
    evaluation->runner = NULL;
    evaluation->reader = NULL;
    evaluation->finished_count++;
    return code;
}

static int start_run(struct evaluation *evaluation, struct workspace *workspace,
                     struct error *error) {
    const struct planned_run *run = &evaluation->runs[evaluation->finished_count];
    struct log_source source = {.evaluator = run->name, .command = span_of(run->command)};
    struct classifier *classifier = NULL;
    int code = workspace_classifier(workspace, &classifier, error);
    if (code == SQLITE_OK) {
        code = log_reader_start(classifier, &source, &evaluation->reader, error);
    }
    if (code != SQLITE_OK) {
        return code;
    }
    if (!run->command) {
        int64_t exit_code = variables_int(&evaluation->variables, "exit_code", INT64_MIN);
        struct ending ending = {exit_code != INT64_MIN, exit_code != INT64_MIN ? (int)exit_code : 0,
                                NULL};
        log_reader_feed(evaluation->reader, variables_text(&evaluation->variables, "output"));
        return finish_run(evaluation, workspace, &ending, error);
    }
    evaluation->runner = runner_start(&(struct runner_request){.command = run->command,
                                                               .directory = run->directory,
                                                               .checkout = evaluation->checkout,
                                                               .name = run->name,
                                                               .timeout_secs = run->timeout_secs,
                                                               .reader = evaluation->reader});
    return evaluation->runner ? SQLITE_OK : error_no_memory(error);
}

static void report_progress(struct evaluation *evaluation) {
    int64_t now = monotonic_milliseconds();
    if (!evaluation->progress_token.data || now < evaluation->next_progress_ms) {
        return;
    }
    evaluation->next_progress_ms = now + PROGRESS_INTERVAL_MS;
    struct error message;
    error_set(&message, SQLITE_OK, "running %s", evaluation->runs[evaluation->finished_count].name);
    struct buffer params = {0};
    buffer_printf(&params, "{\"progressToken\":%.*s,\"progress\":%d",
                  SPAN_FORMAT(evaluation->progress_token), ++evaluation->progress);
    json_add_member(&params, "message", message.message);
    buffer_add_char(&params, '}');
    notify("notifications/progress", &params);
}

/* The answer is looked up before the run is recorded, so that a locked store still gives it. The
 * verdicts are worth having even when the store cannot be read. */
static int record(struct evaluation *evaluation, struct workspace *workspace, struct error *error) {
    struct variables *variables = &evaluation->variables;
    buffer_add_char(&evaluation->signals, ']');
    buffer_add_char(&evaluation->reports, ']');
    variables_set_text(variables, "signals", arena_take(&variables->arena, &evaluation->signals));
    variables_set_text(variables, "runs", arena_take(&variables->arena, &evaluation->reports));
    variables_set_int(variables, "omitted_errors", (int64_t)evaluation->omitted_errors);
    const char *failure = "this run was not recorded and no lessons were looked up";
    int code = call_run(workspace, evaluation->tool, ACCESS_READ, variables, error);
    bool is_answered = code == SQLITE_OK;
    if (is_answered) {
        enum access access = evaluation->has_failure ? ACCESS_CREATE : evaluation->tool->access;
        failure = "this run was not recorded";
        trust_keep_refusal(workspace);
        code = workspace_script(workspace, access, "sql/tools/record_evaluation.sql", variables,
                                NULL, error);
    }
    if (code != SQLITE_OK) {
        error_set(error, SQLITE_OK, "%s: %s", failure, error->message);
        variables_set_text(variables, "warning", span_of(error->message));
    }
    return is_answered ? SQLITE_OK
                       : call_run(workspace, evaluation->tool, ACCESS_NONE, variables, error);
}

bool evaluation_step(struct evaluation *evaluation, struct workspace *workspace) {
    if (evaluation->is_cancelled) {
        return !evaluation->runner || runner_step(evaluation->runner);
    }
    struct error error;
    int code = SQLITE_OK;
    while (code == SQLITE_OK && evaluation->finished_count < evaluation->run_count) {
        if (!evaluation->runner) {
            code = start_run(evaluation, workspace, &error);
        } else if (runner_step(evaluation->runner)) {
            code = finish_run(evaluation, workspace, runner_ending(evaluation->runner), &error);
        } else {
            report_progress(evaluation);
            return false;
        }
    }
    if (code == SQLITE_OK) {
        code = record(evaluation, workspace, &error);
    }
    call_reply(workspace, evaluation->tool, &evaluation->to, &evaluation->variables, code, &error);
    return true;
}

int evaluation_wait_milliseconds(const struct evaluation *evaluation) {
    int wait = evaluation->runner ? runner_wait_milliseconds(evaluation->runner) : 0;
    return wait < PROGRESS_INTERVAL_MS ? wait : PROGRESS_INTERVAL_MS;
}

void evaluation_cancel(struct evaluation *evaluation) {
    if (evaluation->runner && !evaluation->is_cancelled) {
        runner_cancel(evaluation->runner);
    }
    evaluation->is_cancelled = true;
}

void evaluation_free(struct evaluation *evaluation) {
    runner_free(evaluation->runner);
    log_reader_close(evaluation->reader);
    batch_release(evaluation->to.batch);
    buffer_free(&evaluation->signals);
    buffer_free(&evaluation->reports);
    variables_free(&evaluation->variables);
    sqlite3_free(evaluation);
}
