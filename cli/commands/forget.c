/* reflect forget: erases a lesson and its traces. */
#include "console/phrases.h"
#include "host/sharing.h"

static const char *id_of(const struct command_context *command) {
    return variables_text(&command->variables, "reflection_id").data;
}

static void scrub(struct command_context *command) {
    struct error fault;
    command->progress.activity = "Erasing";
    int code = workspace_scrub(&command->workspace, &command->variables, &fault);
    if (code != SQLITE_OK) {
        command->code = error_set(&command->error, code,
                                  "the lesson is deleted, but its words may remain in the file "
                                  "until you run 'reflect forget %s' again: %s",
                                  id_of(command), fault.message);
    }
}

static void describe(struct command_context *command, const struct json *result) {
    bool is_deleted = json_is_true(json_member(result, "deleted"));
    screen_say(&command->screen, STYLE_PLAIN, "%s %s", is_deleted ? "Forgot" : "Already forgot",
               id_of(command));
    if (invocation_option(command->invocation, "everywhere")) {
        screen_paragraph(&command->screen, STYLE_WARNING,
                         span_of("If the text was ever committed, git's history keeps its copy: "
                                 "change any secret in it."));
    } else if (sharing_is_on(&command->workspace)) {
        screen_say(&command->screen, STYLE_PLAIN,
                   "What was shared stays. To erase that too, add --everywhere.");
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    /* The whole id of a forgotten lesson repeats the scrub, which may have failed. */
    variables_set_text(&command.variables, "reflection_id", span_of(invocation->operands[0]));
    if (!command_run(&command, ACCESS_READ, "sql/commands/was_forgotten.sql").data) {
        command_find(&command, invocation->operands[0], "reflection_id");
    }
    command_run(&command, ACCESS_UPDATE, "sql/tools/forget_reflection.sql");
    if (command_is_ok(&command) && invocation_option(invocation, "everywhere")) {
        command.progress.activity = "Erasing";
        command.code = sharing_erase(&command.workspace, id_of(&command), &command.error);
    } else if (command_is_ok(&command)) {
        scrub(&command);
    }
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command forget_command = {
    .name = "forget",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Erase a lesson or a remedy for good",
    .details = "Its words leave the file, the log and the search index, and an import does not\n"
               "bring it back. To correct a lesson, use 'reflect edit'; to withdraw it for your\n"
               "team, 'reflect retire'.",
    .options = {{"everywhere", NULL,
                 "Also from the shared file, the server and each store that syncs"},
                JSON_OPTION},
    .run = run,
};
