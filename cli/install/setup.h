/* What `reflect install` and `reflect uninstall` share. */
#pragma once

#include "command.h"
#include "host/place.h"
#include "install/entries.h"
#include "install/programs.h"

#define SETUP_OPTIONS                                                                              \
    {"agent", "NAME",                                                                              \
     "claude-code, codex, gemini, copilot, opencode, cursor, vscode or claude-desktop"},           \
        {"user", NULL, "Change the user's settings, not the project's"},                           \
        {"dry-run", NULL, "Say what would change, and change nothing"}, {                          \
        "json", NULL, "Print the result as JSON"                                                   \
    }

struct setup {
    struct place place;        /* its arena serves the whole command */
    const struct agent *named; /* NULL when --agent was not given */
    const struct agent **agents;
    size_t agent_count;
    enum action action;
    enum scope scope;
    const char *folder; /* the checkout, or the plugin's */
    bool is_dry_run;
    struct programs programs;
    struct changes changes;
};

int setup_run(const struct invocation *invocation, enum action action);

/* Each appends what was done, or would be. */
void setup_add_json(struct setup *setup, struct buffer *out);
void setup_add_text(struct setup *setup, struct buffer *out);
