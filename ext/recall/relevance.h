/* Judges candidates against a query. docs/recall.md explains the features and their weights. */
#pragma once

#include "recall/candidates.h"

enum { SMALL_STORE_LESSONS = 300 }; /* at most */

/* Sets each candidate's features, keyword_points and relevance. There must be at least one. */
void relevance_judge(const struct query *query, struct span text, int64_t lesson_count,
                     const struct candidates *candidates);

/* From 0 to 1, for a relevance. The floor is at one half. */
double relevance_score(double relevance);

/* What a lesson's votes do to its score: a nudge up, or a growing pull down. */
double confidence_factor(double confidence);
