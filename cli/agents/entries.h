/* reflect's entries in the text of an agent's settings file. */
#pragma once

#include "agents/agents.h"

#define SERVER_KEY "reflect"

enum action { ACTION_LOOK, ACTION_INSTALL, ACTION_UNINSTALL };

struct visit {
    struct arena *arena;
    const struct agent *agent;
    enum action action;
    const char *program; /* the server or the hook to install; for a hook, also how to know it */
    const char *path;    /* for messages */
    struct buffer *text;

    /* What was there before. */
    size_t found_count; /* servers, or events that have our hook */
    const char *found_program;
};

int visit_server(struct visit *visit, struct error *error);
int visit_hooks(struct visit *visit, struct error *error);

/* The shell command that runs the hook. NULL when out of memory. */
const char *hook_shell_line(struct arena *arena, const char *program, const struct agent *agent);
