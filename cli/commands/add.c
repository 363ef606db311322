/* reflect add: stores a lesson. */
#include "console/input.h"
#include "console/phrases.h"

static void describe(struct command_context *command, const struct json *result) {
    struct screen *screen = &command->screen;
    bool is_duplicate = json_is_true(json_member(result, "is_duplicate"));
    screen_say(screen, STYLE_PLAIN, "%s %s", is_duplicate ? "Already known as" : "Stored as",
               text_of(result, "reflection_id").data);
    const struct json *similar = json_items(json_member(result, "similar"));
    if (similar) {
        screen_end_line(screen);
        screen_say(screen, STYLE_WARNING,
                   "Similar lessons. To replace one, add again with --supersedes ID.");
    }
    for (; similar; similar = similar->next) {
        screen_say(screen, STYLE_NAME, "%s", text_of(similar, "id").data);
        screen_move_to(screen, 2);
        screen_paragraph(screen, STYLE_PLAIN, text_of(similar, "lesson"));
    }
}

static void take_lesson(struct command_context *command) {
    const char *option = invocation_option(command->invocation, "lesson");
    struct span given = option ? span_of(option) : command_operands(command);
    struct span lesson = span_trim(input_text(command, given, "the lesson"));
    if (option && command->invocation->operand_count) {
        command_reject_usage(command,
                             "unexpected argument '%s' beside --lesson; quote text with spaces",
                             command->invocation->operands[0]);
    } else if (!lesson.size) {
        command_reject_usage(command, "add needs a LESSON: what to do next time");
    }
    variables_set_text(&command->variables, "lesson", lesson);
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    take_lesson(&command);
    command_take_text(&command, "task", "");
    command_take_text(&command, "critique", "");
    command_take_text(&command, "outcome", "success");
    command_take_tags(&command);
    const char *replaced = invocation_option(invocation, "supersedes");
    variables_set_null(&command.variables, "supersedes");
    if (replaced) {
        command_find_lesson(&command, replaced, "supersedes");
    }
    command_run(&command, ACCESS_CREATE, "sql/tools/store_reflection.sql");
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command add_command = {
    .name = "add",
    .operands = "[LESSON]",
    .most_operands = 1,
    .summary = "Store a lesson",
    .details = "Secrets are redacted, and a lesson that repeats another is merged into it.\n"
               "With - as the lesson, it is read from standard input.\n\n"
               "  reflect add \"Close the pool before a test ends\" --tags db,tests",
    .options = {{"lesson", "TEXT", "What to do next time, in place of LESSON"},
                {"task", "TEXT", "What was being done; it helps recall"},
                {"critique", "TEXT", "What went wrong, and why"},
                {"outcome", OUTCOMES, "How it ended (default success)"},
                {"tags", LIST_VALUE, "Languages, libraries or topics"},
                {"supersedes", "ID", "A lesson that this one replaces"},
                JSON_OPTION},
    .run = run,
};
