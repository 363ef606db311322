#include "install/setup.h"

static int install(const struct invocation *invocation) {
    return setup_run(invocation, ACTION_INSTALL);
}

const struct command install_command = {
    .name = "install",
    .summary = "Register the server and the hooks with the agents that are present",
    .details = "Everything else in an agent's files is kept. Run it again after moving or\n"
               "upgrading reflect. `reflect learn` then fills the memory from past conversations.",
    .options = {SETUP_OPTIONS, {"plugin", "FOLDER", "Write the entries of a plugin there instead"}},
    .run = install,
};
