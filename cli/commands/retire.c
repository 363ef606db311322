/* reflect retire: withdraws a lesson for everyone. */
#include "console/context.h"
#include "host/sharing.h"

static void describe(struct command_context *command, const struct json *result) {
    screen_say(&command->screen, STYLE_PLAIN, "Retired %s",
               json_text(json_member(result, "retired")));
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    variables_set_text(&command.variables, "part", span_trim(span_of(invocation->operands[0])));
    command_run(&command, ACCESS_READ, "sql/sharing/to_retire.sql");
    const char *id = json_text(json_member(command_json(&command, "result"), "retired"));
    if (command_is_ok(&command)) {
        command.code = sharing_retire(&command.workspace, id, &command.error);
    }
    command_print(&command, describe);
    command_share(&command);
    return command_finish(&command);
}

const struct command retire_command = {
    .name = "retire",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Withdraw a lesson for everyone",
    .details = "It is no longer recalled, here or in any store that syncs with this one. Its text\n"
               "stays, for 'reflect show'. To erase the text, use 'reflect forget --everywhere'.",
    .options = {JSON_OPTION},
    .run = run,
};
