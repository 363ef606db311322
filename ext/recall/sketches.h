/* The sign bits of every stored vector, kept in memory. Comparing them narrows a large store to a
 * few lessons whose whole vectors are worth reading. */
#pragma once

#include "recall/shortlist.h"

/* Lists, unscored, the `wanted` lessons whose signs agree most with the query's. */
int sketches_near(const struct search *search, const int8_t *query, size_t wanted,
                  struct shortlist *shortlist);

void sketches_free(struct sketches *sketches);
