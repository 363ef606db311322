/* The agents that reflect can be registered with, and where each keeps its settings. */
#pragma once

#include "agents/json_file.h"

enum { MOST_HOOK_EVENTS = 4 };

enum scope { SCOPE_PROJECT, SCOPE_USER };

struct settings_file {
    const char *in_project; /* NULL when the agent reads no such file */
    const char *for_user;   /* under the home folder, or with the applications' settings */
};

struct hook_event {
    const char *name;
    bool follows_shell; /* it fires for every tool, so it needs a matcher */
};

struct agent {
    const char *name;
    struct settings_file server_file; /* TOML when its name says so */
    struct settings_file hooks_file;
    bool is_application;
    const char *folder_variable; /* names another folder for the user's files */
    enum json_dialect dialect;

    const char *servers_key;
    bool server_has_type;

    struct hook_event events[MOST_HOOK_EVENTS];
    const char *shell_tool;
    const char *handler_start; /* JSON members before "command", each with its comma */
    int handler_timeout;       /* in the agent's own unit */
    bool has_flat_hooks;       /* handlers stand in no groups, and the file has a version */

    const char *next_step; /* what the user must do before it takes effect */
};

/* Ends with {0}. */
extern const struct agent known_agents[];

const struct agent *agent_named(const char *name);
size_t agent_event_count(const struct agent *agent);

/* The absolute path, or NULL when the agent has no such file in this scope. */
const char *agent_file_path(struct arena *arena, const struct agent *agent,
                            const struct settings_file *file, enum scope scope,
                            const char *checkout);
