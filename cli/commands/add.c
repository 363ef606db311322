/* reflect add: stores a lesson. */
#include "console/cues.h"
#include "console/input.h"
#include "console/phrases.h"
#include "host/sharing.h"

static void describe(struct command_context *command, const struct json *result) {
    struct screen *screen = &command->screen;
    bool is_duplicate = json_is_true(json_member(result, "is_duplicate"));
    screen_say(screen, STYLE_PLAIN, "%s %s", is_duplicate ? "Already known as" : "Stored as",
               text_of(result, "reflection_id").data);
    const struct json *cues = json_member(result, "cues");
    screen_field(screen, FIELD_MARGIN, "error", STYLE_PLAIN, text_of(result, "tied_to"));
    show_cues(command, FIELD_MARGIN, cues);
    if (!json_count(cues) && !text_of(result, "tied_to").size) {
        command_note(command,
                     "It is tied to no error. To tie it to one: reflect edit ID --error TEXT");
    }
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

/* The remedy gives the error, and the words that the command line leaves out. */
static void take_remedy(struct command_context *command, const char *id) {
    const struct invocation *invocation = command->invocation;
    struct variables *variables = &command->variables;
    enum memory_kind kind = command_find(command, id, "reflection_id");
    if (command_is_ok(command) && kind != MEMORY_REMEDY) {
        command->code = error_set(&command->error, SQLITE_ERROR,
                                  "%s is a lesson; --from takes an id from 'reflect remedies'", id);
    }
    command_run(command, ACCESS_READ, "sql/commands/lesson_from_remedy.sql");
    const struct json *remedy = command_json(command, "result");
    variables_set_text(variables, "signals", text_of(remedy, "signals"));
    variables_set_text(variables, "lesson", text_of(remedy, "lesson"));
    variables_set_null(variables, "draft");
    command_take_text(command, "task", text_of(remedy, "task").data);
    if (invocation->operand_count || invocation_option(invocation, "lesson")) {
        take_lesson(command);
    }
}

/* Says whether the lesson goes to the personal store, as a personal lesson's successor does too. */
static bool choose_store(struct command_context *command) {
    const char *replaced = invocation_option(command->invocation, "supersedes");
    bool is_personal = invocation_option(command->invocation, "user") != NULL;
    variables_set_null(&command->variables, "supersedes");
    if (replaced && command_find(command, replaced, "supersedes") == MEMORY_PERSONAL) {
        return true;
    }
    if (replaced && is_personal) {
        command_reject_usage(command, "a personal lesson can replace only another personal one");
    }
    if (is_personal && command_is_ok(command)) {
        command->code = workspace_choose_personal(&command->workspace, &command->error);
    }
    return is_personal;
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    const char *remedy = invocation_option(invocation, "from");
    if (remedy) {
        take_remedy(&command, remedy);
    } else {
        take_lesson(&command);
        command_take_text(&command, "task", "");
    }
    command_take_text(&command, "critique", "");
    command_take_text(&command, "outcome",
                      invocation_option(invocation, "supersedes") ? NULL : "success");
    command_take_tags(&command);
    command_take_cues(&command);
    command_take_count(&command, "incident", "incident");
    choose_store(&command);
    variables_set_text(
        &command.variables, "author",
        span_of(command_is_ok(&command) ? sharing_author(&command.workspace) : NULL));
    command_run(&command, ACCESS_CREATE,
                remedy ? "sql/tools/reflect_on_output.sql" : "sql/tools/store_reflection.sql");
    command_print(&command, describe);
    command_share(&command);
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
                CUE_OPTIONS,
                {"incident", "N", "Show it at the error that an invitation names"},
                {"from", "ID", "Start from this remedy"},
                {"user", NULL, "Keep it for yourself, in every project"},
                JSON_OPTION},
    .run = run,
};
