/* Guards: lessons that stop a command which begins with certain words. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Appends the guard as it is stored: one command, with single spaces. */
int guard_add_tidied(struct buffer *out, struct arena *arena, struct span guard,
                     struct error *error);

/* Whether any command of the line begins with the guard's words, also behind wrappers. */
bool guard_matches(struct arena *arena, struct span guard, struct span line);

/* The hook runs before every command, and opening a store takes longer than all its other work. So
 * an empty file beside the store says that it has no guard. Both calls need the write lock. */
void guard_mark_set(sqlite3 *db, bool is_guarded);
