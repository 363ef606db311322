/* Globs for files, as in .gitignore, with {a,b} for alternatives. */
#pragma once

#include "base/span.h"

enum { LONGEST_GLOB = 500 };

/* Whether the glob matches the path or a folder above it. A glob with no slash before its end
 * matches at any depth. False for a glob that takes too many steps. */
bool glob_matches(struct span glob, const char *path);

/* Takes what stands before the next comma that is outside braces, and steps past the comma. */
struct span glob_take(struct span *list);
