/* Paths by their spelling alone. The checkout is "", what is inside it is relative, and anything
 * else is absolute. */
#pragma once

#include "base/arena.h"

/* Where `path` leads from `folder`. `checkout` may be NULL. Never NULL. */
const char *folder_follow(struct arena *arena, const char *checkout, const char *folder,
                          const char *path);

/* Whether `path` is the folder or lies inside it. */
bool folder_holds(struct span folder, struct span path);
