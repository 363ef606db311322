/* reflect's entries in the text of an agent's settings file. */
#pragma once

#include "agents/agents.h"

#define SERVER_KEY "reflect"

enum action { ACTION_LOOK, ACTION_INSTALL, ACTION_UNINSTALL };

struct visit {
    struct arena *arena;
    const struct agent *agent;
    enum scope scope;
    enum action action;
    const char *program; /* the server or the hook to install; for a hook, also how to know it */
    const char *path;
    struct buffer *text;
    const struct hook_event *only_event; /* to look for; NULL means all */

    /* What was there before. */
    const char *found_program;
    bool is_incomplete; /* installing would add an event or a setting */
};

int visit_server(struct visit *visit, struct error *error);
int visit_hooks(struct visit *visit, struct error *error);

/* For visit_hooks, when the whole file is ours. */
int visit_script(struct visit *visit, struct error *error);

/* The shell command that runs the hook. */
const char *hook_shell_line(struct arena *arena, const char *program, const struct agent *agent,
                            enum scope scope);
