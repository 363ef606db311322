/* reflect edit: corrects a lesson or its cues in place. */
#include "console/cues.h"
#include "console/input.h"
#include "console/lesson_form.h"
#include "console/phrases.h"

static void describe(struct command_context *command, const struct json *lesson) {
    const struct json *cues = json_member(lesson, "cues");
    screen_say(&command->screen, STYLE_PLAIN, "Edited %s", text_of(lesson, "id").data);
    show_cues(command, FIELD_MARGIN, cues);
    show_missing_path(command, FIELD_MARGIN, text_of(lesson, "missing_path"));
    if (!json_count(cues)) {
        command_note(command, "It has no cue, so it comes when its words fit a task or an error.");
    }
}

static bool has_changes(const struct invocation *invocation) {
    for (const struct command_option *option = invocation->command->options; option->name;
         option++) {
        if (invocation_option(invocation, option->name) && strcmp(option->name, "json") != 0) {
            return true;
        }
    }
    return false;
}

static void take_unlinked(struct command_context *command) {
    const struct invocation *invocation = command->invocation;
    variables_set_null(&command->variables, "unlink");
    if (invocation_option(invocation, "unlink")) {
        struct buffer words = {0};
        buffer_add_char(&words, '[');
        for (int i = 1; i < invocation->operand_count; i++) {
            json_add_comma(&words);
            json_add_string(&words, span_of(invocation->operands[i]));
        }
        buffer_add_char(&words, ']');
        variables_set_text(&command->variables, "unlink",
                           arena_take(&command->variables.arena, &words));
    } else if (invocation->operand_count > 1) {
        command_reject_usage(command, "unexpected argument '%s'; give new text with --lesson",
                             invocation->operands[1]);
    }
}

static void take_changes(struct command_context *command) {
    struct variables *variables = &command->variables;
    const char *lesson = invocation_option(command->invocation, "lesson");
    variables_set_text(
        variables, "lesson",
        span_trim(lesson ? input_text(command, span_of(lesson), "the lesson") : span_of(NULL)));
    command_take_text(command, "task", NULL);
    command_take_text(command, "critique", NULL);
    command_take_text(command, "outcome", NULL);
    command_take_tags(command);
    command_take_cues(command);
    take_unlinked(command);

    struct buffer errors = {0};
    buffer_add_char(&errors, '[');
    json_add_string(&errors, variables_text(variables, "error"));
    buffer_add_char(&errors, ']');
    variables_set_text(variables, "errors", arena_take(&variables->arena, &errors));
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    take_changes(&command);
    enum memory_kind kind = command_find(&command, invocation->operands[0], "reflection_id");
    if (kind == MEMORY_REMEDY) {
        command.code =
            error_set(&command.error, SQLITE_ERROR,
                      "that is a remedy; make a lesson of it with 'reflect add --from %s'",
                      invocation->operands[0]);
    }
    const char *form = NULL;
    if (!has_changes(invocation)) {
        command_run(&command, ACCESS_READ, "sql/commands/show.sql");
        form = lesson_form_edit(&command, command_json(&command, "result"));
    }
    command_run(&command, ACCESS_UPDATE, "sql/commands/edit.sql");
    lesson_form_finish(&command, form);
    command_run(&command, ACCESS_READ, "sql/commands/show.sql");
    command_print(&command, describe);
    command_share(&command);
    return command_finish(&command);
}

const struct command edit_command = {
    .name = "edit",
    .operands = "ID [CUE...]",
    .least_operands = 1,
    .most_operands = -1,
    .summary = "Correct a lesson or its cues",
    .details = "The lesson keeps its id and its votes. With no option, it opens in $EDITOR.\n"
               "Cues are added to those that it has. --unlink removes each CUE, given as a kind\n"
               "or as part of its text; with no CUE it removes them all.\n\n"
               "  reflect edit 7f3a9c21 --unlink error --error \"No module named 'yaml'\"",
    .options = {{"lesson", "TEXT", "What to do next time, or - for standard input"},
                {"task", "TEXT", "What was being done"},
                {"critique", "TEXT", "What went wrong, and why"},
                {"outcome", OUTCOMES, "How it ended"},
                {"tags", LIST_VALUE, "Tags in place of the present ones"},
                CUE_OPTIONS,
                {"unlink", NULL, "Remove cues"},
                JSON_OPTION},
    .run = run,
};
