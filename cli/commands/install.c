#include "agents/setup.h"

static int install(const struct invocation *invocation) {
    return setup_run(invocation, ACTION_INSTALL);
}

const struct command install_command = {
    .name = "install",
    .summary = "Register the server and the hooks with an agent",
    .details = "Everything else in the agent's files is kept. Run it again after moving reflect.\n"
               "Claude Desktop and VS Code get the server alone, and Claude Desktop has only\n"
               "the user's settings.",
    .options = SETUP_OPTIONS,
    .run = install,
};
