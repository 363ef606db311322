/* A command's input: a file, or a pipe that may be slow. */
#pragma once

#include "console/context.h"

/* Hands over the file piece by piece, with progress, until `take` returns false. The path "-" is
 * standard input, and so is NULL unless that is a terminal. */
void input_stream(struct command_context *command, const char *path,
                  bool (*take)(void *context, struct span bytes), void *context);

/* The given text or, where input_stream would read standard input for it, all of that. `name` is
 * for an error. */
struct span input_text(struct command_context *command, struct span given, const char *name);
