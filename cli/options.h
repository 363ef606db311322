/* Reads a command's options and operands. */
#pragma once

#include "base/arena.h"
#include "command.h"

/* Fills in the invocation of its `command` from `words`, of which the first is the command's name.
 * False at the first bad option; what came before it is kept. */
bool options_read(struct invocation *invocation, int count, char **words, struct arena *arena,
                  struct error *error);
