/* Finds the lessons that were written for an error. */
#pragma once

#include "lessons/signals.h"
#include "recall/candidates.h"

struct known_lesson {
    struct candidate *lesson;
    const struct signal_error *error;
    bool is_same_error; /* otherwise the same pattern, with a similar message */
    double score;
    size_t error_position;
};

struct known_lessons {
    struct known_lesson *items; /* best first, each lesson once */
    size_t count;
};

/* `before` is NULL, or a time: lessons written later are left out. */
int recall_by_error(const struct search *search, const struct signals *signals,
                    const struct candidate_filter *filter, const char *before, size_t limit,
                    struct known_lessons *known);
