/* Compares a new lesson with the live ones. */
#pragma once

#include "lessons/wording.h"
#include "recall/search.h"

enum { MOST_SIMILAR = 3 };

struct comparison {
    const char *original_id;           /* the lesson that this one repeats, or NULL */
    const char *similar[MOST_SIMILAR]; /* otherwise the ids of those it resembles, best first */
    size_t similar_count;
};

/* `superseded` is NULL, or the id of a lesson that is about to stop being live. */
int compare_with_live(const struct search *search, struct span lesson,
                      const struct wording *wording, const char *superseded,
                      struct comparison *comparison);
