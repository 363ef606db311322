/* Paths by their spelling alone. The checkout is "", what is inside it is relative, and anything
 * else is absolute. */
#pragma once

#include "base/arena.h"

/* Where `path` leads from `folder`. `checkout` may be NULL. Never NULL. */
const char *folder_follow(struct arena *arena, const char *checkout, const char *folder,
                          const char *path);

/* Whether `path` is the folder or lies inside it. */
bool folder_holds(struct span folder, struct span path);

/* Whether a tool run in `outer` would look in `inner`. Tools skip hidden folders and worktrees/,
 * where agents keep their worktrees. */
bool folder_covers(struct span outer, struct span inner);

/* The path from the checkout of a file that a tool, run in `folder`, printed. Some tools print
 * paths from a folder above, so this alone asks the file system. */
const char *folder_place_file(struct arena *arena, const char *checkout, const char *folder,
                              const char *printed);
