/* reflect parse: a verdict and typed errors from a tool's output. It never opens the store. */
#include "parse/parse.h"
#include "base/utf8.h"
#include "console/input.h"
#include "console/phrases.h"

#include <stdio.h>
#include <stdlib.h>

enum { FORMAT_WIDTH = 12 };

static void take_ending(struct command_context *command, struct ending *ending) {
    const char *text = invocation_option(command->invocation, "exit-code");
    if (!text) {
        return;
    }
    char *end = NULL;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end) {
        command_reject_usage(command, "--exit-code must be a whole number, not '%s'", text);
    }
    /* Windows has unsigned codes, and none of them may wrap around to 0. */
    *ending = (struct ending){.has_exit_code = true,
                              .exit_code = value == (int)value ? (int)value : INT32_MAX};
}

/* Refuses a name that is neither a format nor a configured evaluator. */
static void check_evaluator(struct command_context *command, const char *name) {
    const struct config *config = &command->workspace.config;
    struct arena arena = {0};
    const char **names = NULL;
    bool is_known = config_evaluator(config, name);
    command->code = format_names(config, &arena, &names, &command->error);
    for (; command_is_ok(command) && *names; names++) {
        is_known |= strcmp(*names, name) == 0;
    }
    arena_free(&arena);
    if (is_known || !command_is_ok(command)) {
        return;
    }
    struct buffer list = {0};
    for (size_t i = 0; i < config->evaluator_count; i++) {
        buffer_printf(&list, ", %s", config->evaluators[i].name);
    }
    command_reject_usage(
        command,
        "unknown evaluator '%.100s'; use a name from the table reflect_formats, or one of auto%s",
        name, buffer_text(&list));
    buffer_free(&list);
}

/* Lines come cleaned, but for those of an XML report. */
static void print_line(void *context, const char *format, struct span line) {
    struct buffer *clean = context;
    buffer_truncate(clean, 0);
    utf8_add_printable(clean, line);
    printf("%-*s | %s\n", FORMAT_WIDTH, format ? format : "", buffer_text(clean));
}

static struct log_reader *open_reader(struct command_context *command, struct buffer *line) {
    struct log_source source = {
        .evaluator = invocation_option(command->invocation, "evaluator"),
        .command = span_of(invocation_option(command->invocation, "command")),
        .explain = invocation_option(command->invocation, "explain") ? print_line : NULL,
        .context = line};
    struct classifier *classifier = NULL;
    struct log_reader *reader = NULL;
    if (source.explain && invocation_option(command->invocation, "json")) {
        command_reject_usage(command, "--explain cannot go with --json");
    }
    if (command_is_ok(command) && source.evaluator) {
        check_evaluator(command, source.evaluator);
    }
    if (command_is_ok(command)) {
        command->code = workspace_classifier(&command->workspace, &classifier, &command->error);
    }
    if (command_is_ok(command)) {
        command->code = log_reader_start(classifier, &source, &reader, &command->error);
    }
    return reader;
}

static bool feed(void *reader, struct span bytes) {
    log_reader_feed(reader, bytes);
    return true;
}

static void finish_report(struct command_context *command, struct log_reader *reader,
                          const struct ending *ending, struct report *report) {
    struct classifier *classifier = NULL;
    if (command_is_ok(command)) {
        command->code = workspace_classifier(&command->workspace, &classifier, &command->error);
    }
    if (command_is_ok(command)) {
        command->code = log_reader_finish(reader, ending, classifier, report, &command->error);
    }
    if (command_is_ok(command)) {
        struct buffer json = {0};
        report_add_signal(&json, report);
        variables_set_text(&command->variables, "result",
                           arena_take(&command->variables.arena, &json));
    }
}

static void show_error(struct command_context *command, const struct json *error) {
    struct screen *screen = &command->screen;
    struct span severity = text_of(error, "severity");
    struct span parts[] = {place_phrase(command, error), text_of(error, "test"),
                           text_of(error, "code")};
    struct buffer heading = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_text(&heading, heading.size && parts[i].size ? "  " : "");
        buffer_add(&heading, parts[i]);
    }
    screen_add(screen, span_is(severity, "error") ? STYLE_BAD : STYLE_WARNING, severity);
    screen_move_to(screen, FIELD_MARGIN);
    if (heading.size) {
        screen_paragraph(screen, STYLE_BOLD, buffer_span(&heading));
        screen_move_to(screen, FIELD_MARGIN);
    }
    screen_paragraph(screen, STYLE_PLAIN, text_of(error, "message"));
    screen_field(screen, FIELD_MARGIN, "", STYLE_NAME, text_of(error, "pattern_id"));
    screen_end_line(screen);
    screen->out.failed |= heading.failed;
    buffer_free(&heading);
}

/* The verdict comes last, where a terminal leaves it in view. */
static void describe(struct command_context *command, const struct json *signal) {
    struct screen *screen = &command->screen;
    for (const struct json *error = json_items(json_member(signal, "errors")); error;
         error = error->next) {
        show_error(command, error);
    }
    const struct json *passed = json_member(signal, "passed");
    if (json_has_type(passed, JSON_NULL)) {
        screen_add(screen, STYLE_WARNING, span_of("UNKNOWN"));
    } else if (json_is_true(passed)) {
        screen_add(screen, STYLE_GOOD, span_of("PASSED"));
    } else {
        screen_add(screen, STYLE_BAD, span_of("FAILED"));
    }
    screen_move_to(screen, FIELD_MARGIN);
    screen_paragraph(screen, STYLE_PLAIN, text_of(signal, "summary"));
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    struct ending ending = {0};
    struct report report = {0};
    command_start(&command, invocation);
    take_ending(&command, &ending);
    struct buffer line = {0};
    struct log_reader *reader = open_reader(&command, &line);
    input_stream(&command, invocation->operands[0], feed, reader);
    finish_report(&command, reader, &ending, &report);
    command_print(&command, describe);
    log_reader_close(reader);
    buffer_free(&line);
    int status = command_finish(&command);
    bool fails_check = invocation_option(invocation, "check") && report.verdict != VERDICT_PASSED;
    return status == EXIT_OK && fails_check ? EXIT_FAILED : status;
}

const struct command parse_command = {
    .name = "parse",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Read a test, compiler or linter log into a verdict and errors",
    .details = "Reads FILE, or standard input, of any size. Nothing is stored.\n\n"
               "  cargo test 2>&1 | reflect parse\n"
               "  reflect parse ci.log --exit-code 1 --json",
    .options = {{"evaluator", "NAME", "The tool that wrote the log (default auto)"},
                {"exit-code", "N", "That tool's exit code, when it is known"},
                {"command", "LINE", "The command that printed the log, when it is known"},
                {"explain", NULL, "First print each line with the format that read it"},
                {"check", NULL, "Exit with 1 unless the verdict is a pass"},
                JSON_OPTION},
    .run = run,
};
