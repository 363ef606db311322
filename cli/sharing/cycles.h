/* Finds lessons that supersede each other in a ring. Recursive SQL would walk a long chain once
 * from each of its lessons; this walks it once. */
#pragma once

#include "base/json.h"

/* Takes an object from each id to its successor's, and appends an array with the greatest id of
 * each cycle. */
void cycles_add_heads(struct buffer *out, struct arena *arena, const struct json *successors);
