/* reflect trust: lets the hook use a store that came with the project. */
#include "host/trust.h"
#include "console/context.h"

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    struct workspace *workspace = &command.workspace;
    bool is_trusted = !invocation_option(invocation, "revoke");
    const char *concern = command_is_ok(&command) ? trust_concern(workspace) : NULL;
    if (concern) {
        command.code = trust_set(workspace, is_trusted, &command.error);
    }
    if (command_is_ok(&command) && concern) {
        screen_say(&command.screen, STYLE_PLAIN, "The hook %s %s, which %s.",
                   is_trusted ? "now uses" : "no longer uses", workspace->place.store, concern);
    } else if (command_is_ok(&command)) {
        screen_say(&command.screen, STYLE_PLAIN, "The store %s needs no trust.",
                   workspace->place.store);
    }
    return command_finish(&command);
}

const struct command trust_command = {
    .name = "trust",
    .summary = "Let the hook use a store that came with the project",
    .details = "The hook leaves a store alone when git tracks it, or when the project's files\n"
               "place it outside the checkout: its text would reach the agent unread. Look\n"
               "through 'reflect list --all' and 'reflect remedies' before you trust one.",
    .options = {{"revoke", NULL, "Withdraw the trust"}},
    .run = run,
};
