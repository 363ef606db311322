/* The files and folders that a text names, by which a lesson or a remedy is found to be stale. */
#pragma once

#include "base/arena.h"

/* Appends a JSON array of the paths that the text names and that exist, each from the checkout.
 * The text's own paths start at `folder`. Without a checkout there are none. */
void paths_add_existing(struct buffer *json, struct arena *arena, const char *checkout,
                        const char *folder, struct span text);

/* Whether the path is gone from the checkout. When there is a text, it must still name the path. */
bool path_is_missing(struct arena *arena, const char *checkout, const char *path, struct span text);

/* The words to put after a stale lesson or remedy; "" for a NULL path. */
const char *path_caveat(struct arena *arena, const char *missing_path);

/* The text without such words at its end. */
struct span path_without_caveat(struct span text);
