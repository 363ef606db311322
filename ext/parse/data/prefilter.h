/* Finds, in one pass over a line, the few patterns that could match it. Each is filed under the
 * literals derived from its regex, so no regex is compiled or run for a format that does not apply.
 */
#pragma once

#include "parse/data/entry.h"

struct prefilter;

/* Lives in the arena. NULL when out of memory. */
struct prefilter *prefilter_new(struct arena *arena);

/* False when out of memory. */
bool prefilter_add(struct prefilter *prefilter, struct arena *arena, struct line_pattern *pattern);

/* The patterns that could match, by rank and linked by `next_candidate`, until the next search. */
struct line_pattern *prefilter_search(struct prefilter *prefilter, struct span text);
