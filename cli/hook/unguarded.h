/* Lets the event before a command skip the store, which takes longer to open than all else that the
 * hook does. An empty file beside a store says that it holds no guard; the extension removes that
 * file when one is stored. */
#pragma once

#include "host/workspace.h"

bool nothing_is_guarded(const struct workspace *workspace);

/* Writes that file where it is true. The workspace is good only for freeing afterwards. */
void note_if_unguarded(struct workspace *workspace);
