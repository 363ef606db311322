#include "install/setup.h"

static int uninstall(const struct invocation *invocation) {
    return setup_run(invocation, ACTION_UNINSTALL);
}

const struct command uninstall_command = {
    .name = "uninstall",
    .summary = "Remove the server and the hooks from one agent, or from all",
    .details = "Everything else in the agent's files is kept, and so are the lessons.",
    .options = {SETUP_OPTIONS},
    .run = uninstall,
};
