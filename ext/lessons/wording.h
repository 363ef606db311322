/* Tells whether two lessons that look alike could still mean different things. */
#pragma once

#include "base/arena.h"

/* The words and symbols of a lesson in order, without case, sentence punctuation or articles. */
struct wording {
    struct span *tokens;
    size_t count;
};

/* The arena remembers a failed allocation. */
struct wording wording_of(struct arena *arena, struct span lesson);

/* Equal for equal wordings. Stored, so it must not change. */
int64_t wording_key(const struct wording *wording);

/* True when one wording is the other with words added, and none of those is a negation, a number
 * or a symbol. A word replaced or moved makes it false. */
bool wordings_agree(const struct wording *a, const struct wording *b);
