/* Finds the lessons that bear on a task, or none. */
#pragma once

#include "recall/candidates.h"

enum { MAX_QUERY_SIZE = 4 * 1024 * 1024, MAX_RECALL_LIMIT = 1000 };

/* Lists up to `limit` lessons above the relevance floor: this project's first, then by score. */
int recall(const struct search *search, struct span text, const struct candidate_filter *filter,
           size_t limit, struct candidates *found);
