/* A spare of the store in git's own folder, which `git clean` does not touch.
 *
 * It is a hard link, so it takes no space, is never out of date, and loses what the store forgets.
 * It lacks only what is still in the write-ahead log. */
#pragma once

#include "host/place.h"

/* NULL for a store that is not in a repository's worktree. */
const char *spare_path(struct arena *arena, const struct place *place);

/* Whether the spare is the store itself. */
bool spare_is_linked(const struct place *place);

/* Makes it so, where the file system can. */
bool spare_link(const struct place *place);

/* Whether the store was deleted, rather than moved away, and the spare is all that is left. */
bool spare_is_needed(const struct place *place);

/* Puts a copy in the store's place. This process must not have the deleted store open. */
int spare_restore(const struct place *place, struct error *error);
