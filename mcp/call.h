/* A tool call, from checked arguments to its reply. */
#pragma once

#include "reply.h"
#include "tools.h"

/* Runs the tool's script. */
int call_run(struct workspace *workspace, const struct tool *tool, enum access access,
             struct variables *variables, struct error *error);

/* Sends the script's result, or the error, and then does the tool's bookkeeping. */
void call_reply(struct workspace *workspace, const struct tool *tool, const struct recipient *to,
                struct variables *variables, int code, struct error *error);
