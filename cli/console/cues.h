/* The cues of a lesson, as options and on the screen. */
#pragma once

#include "console/context.h"

/* clang-format off */
#define CUE_OPTIONS \
    {"error", "TEXT", "Show it at this error: a message, a log, or -"}, \
    {"files", "GLOB...", "Show it when such a file is edited"}, \
    {"guard", "COMMAND...", "Refuse, once, a command that begins so"}, \
    {"always", NULL, "Show it at the start of every conversation"}
/* clang-format on */

/* Sets the variable of each of those options, to NULL when it is absent. */
void command_take_cues(struct command_context *command);

/* One labelled line for each item of an array of {kind, value}. */
void show_cues(struct command_context *command, size_t margin, const struct json *cues);

/* Warns that a lesson or a remedy names a path that is gone. Nothing for an empty path. */
void show_missing_path(struct command_context *command, size_t margin, struct span path);
