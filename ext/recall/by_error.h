/* Finds the lessons that were written for an error, or that quote it. */
#pragma once

#include "lessons/signals.h"
#include "recall/candidates.h"

struct known_lesson {
    struct candidate *lesson;
    const struct signal_error *error;
    bool is_same_error; /* otherwise the same pattern, with a similar message */
    bool is_quoted;     /* the same error by its words, and not by its fingerprint */
    double score;
    size_t error_position;
};

struct known_lessons {
    struct known_lesson *items; /* best first, each lesson once */
    size_t count;
};

/* "error", "quote" or "pattern". */
const char *known_lesson_reason(const struct known_lesson *match);

/* A filter of {0} takes every lesson. `before` is NULL, or a time: lessons written later are left
 * out. */
int recall_by_error(const struct search *search, const struct signals *signals,
                    const struct candidate_filter *filter, const char *before, size_t limit,
                    struct known_lessons *known);
