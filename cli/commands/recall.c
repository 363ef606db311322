/* reflect recall: the lessons that bear on a task or an error. */
#include "console/input.h"
#include "console/phrases.h"
#include "host/sharing.h"

static void show_lesson(struct command_context *command, const struct json *found,
                        const struct json *shared) {
    struct screen *screen = &command->screen;
    const struct json *lesson = json_member(found, "reflection");
    screen_add(screen, STYLE_NAME, short_id(lesson, shared));
    screen_move_to(screen, screen->column + 2);
    if (screen->column > FIELD_MARGIN) {
        screen_end_line(screen);
    }
    screen_move_to(screen, FIELD_MARGIN);
    screen_paragraph(screen, STYLE_BOLD, text_of(lesson, "lesson"));
    screen_field(screen, FIELD_MARGIN, "    task", STYLE_PLAIN,
                 text_of(lesson, "task_description"));
    screen_field(screen, FIELD_MARGIN, "     why", STYLE_PLAIN, text_of(lesson, "critique"));
    if (json_is_true(json_member(lesson, "is_other_project"))) {
        screen_field(screen, FIELD_MARGIN, "    from", STYLE_WARNING, text_of(lesson, "project"));
    }
    screen_field(screen, FIELD_MARGIN, "    from", STYLE_PLAIN,
                 span_of(json_member(lesson, "is_personal") ? "your personal lessons" : ""));
    screen_field(screen, FIELD_MARGIN, "   stale", STYLE_WARNING, text_of(lesson, "stale"));
    screen_field(screen, FIELD_MARGIN, "   draft", STYLE_PLAIN, text_of(lesson, "draft"));
    screen_field(screen, FIELD_MARGIN, "    tags", STYLE_PLAIN, tags_phrase(command, lesson));
    screen_move_to(screen, FIELD_MARGIN);
    screen_say(screen, STYLE_DIM, "relevance %.2f, confidence %s",
               number_of(found, "relevance_score"), confidence_phrase(command, lesson).data);
}

static void show_remedy(struct command_context *command, const struct json *remedy) {
    struct screen *screen = &command->screen;
    screen_add(screen, STYLE_NAME, short_id(remedy, NULL));
    screen_move_to(screen, FIELD_MARGIN);
    screen_say(screen, STYLE_BOLD, "What worked before: %s", text_of(remedy, "fix").data);
    screen_field(screen, FIELD_MARGIN, "   after", STYLE_PLAIN, text_of(remedy, "command"));
    screen_move_to(screen, FIELD_MARGIN);
    screen_say(screen, STYLE_DIM, "%s", remedy_record_phrase(command, remedy).data);
}

static void describe(struct command_context *command, const struct json *result) {
    const struct json *first = json_items(json_member(result, "reflections"));
    struct buffer ids = {0};
    buffer_add_char(&ids, '[');
    for (const struct json *found = first; found; found = found->next) {
        json_add_comma(&ids);
        json_add_string(&ids, text_of(json_member(found, "reflection"), "id"));
    }
    buffer_add_char(&ids, ']');
    variables_set_text(&command->variables, "ids", arena_take(&command->variables.arena, &ids));
    const struct json *shared = first ? shared_endings(command) : NULL;
    const struct json *remedies = json_items(json_member(result, "remedies"));
    const struct json *watched = json_member(result, "patterns_to_watch");
    for (const struct json *found = first; found; found = found->next) {
        show_lesson(command, found, shared);
        if (found->next || remedies || json_count(watched)) {
            screen_end_line(&command->screen);
        }
    }
    for (const struct json *remedy = remedies; remedy; remedy = remedy->next) {
        show_remedy(command, remedy);
        if (remedy->next || json_count(watched)) {
            screen_end_line(&command->screen);
        }
    }
    if (!first && !remedies) {
        command_note(command, "No lesson fits.");
    }
    if (json_count(watched)) {
        screen_say(&command->screen, STYLE_WARNING, "Mistakes to watch for");
        show_patterns(command, watched);
    }
    if (text_of(result, "note").size) {
        command_note(command, "%s", text_of(result, "note").data);
    }
}

static void take_query(struct command_context *command) {
    const char *task = invocation_option(command->invocation, "task");
    const char *error = invocation_option(command->invocation, "error");
    if (task && command->invocation->operand_count) {
        command_reject_usage(command,
                             "unexpected argument '%s' beside --task; quote text with spaces",
                             command->invocation->operands[0]);
    } else if (!task && !error && !command->invocation->operand_count) {
        command_reject_usage(command, "recall needs a TASK or --error");
    }
    variables_set_text(&command->variables, "task",
                       task ? span_of(task) : command_operands(command));
    variables_set_text(&command->variables, "error",
                       error ? input_text(command, span_of(error), "the error") : (struct span){0});
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    take_query(&command);
    command_take_tags(&command);
    command_take_count(&command, "limit", "limit");
    command_take_text(&command, "scope", NULL);
    command_take_flag(&command, "full");
    if (command_is_ok(&command)) {
        sharing_start(&command.workspace, NULL);
    }
    struct span result = command_run(&command, ACCESS_READ, "sql/tools/recall_reflections.sql");
    command_print(&command, describe);
    if (command_is_ok(&command) && command.workspace.file.db) {
        struct error ignored; /* a locked or read-only store has answered all the same */
        variables_set_text(&command.variables, "result", result);
        workspace_script(&command.workspace, ACCESS_TOUCH, "sql/tools/mark_recalled.sql",
                         &command.variables, NULL, &ignored);
    }
    return command_finish(&command);
}

const struct command recall_command = {
    .name = "recall",
    .operands = "[TASK...]",
    .most_operands = -1,
    .summary = "Find the lessons that bear on a task or an error",
    .details = "Prints the best first, and nothing when none fits.\n\n"
               "  reflect recall implement a date parser\n"
               "  cargo test 2>&1 | reflect recall --error -",
    .options = {{"task", "TEXT", "What is about to be done, in place of TASK"},
                {"error", "TEXT", "An error message or log, or - for standard input"},
                {"tags", LIST_VALUE, "Prefer lessons that have all of these tags"},
                {"limit", "N", "Most lessons to print (default 5)"},
                {"scope", "all|project", "Whether other projects' lessons count (default all)"},
                {"full", NULL, "Include drafts, and with --json signals"},
                JSON_OPTION},
    .run = run,
};
