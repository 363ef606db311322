/* What `reflect install` and `reflect uninstall` share. */
#pragma once

#include "agents/entries.h"
#include "command.h"

#define SETUP_OPTIONS                                                                              \
    {                                                                                              \
        {"agent", "NAME", "claude-code, codex, gemini, cursor, claude-desktop or vscode"},         \
            {"user", NULL, "Change the user's settings, not the project's"},                       \
            {"dry-run", NULL, "Say what would change, and change nothing"},                        \
            {"json", NULL, "Print the result as JSON"},                                            \
    }

int setup_run(const struct invocation *invocation, enum action action);
