/* The distinct runs of a few bytes in a short text. Comparing them sees what whole words miss:
 * word order, punctuation, and words that are only alike. */
#pragma once

#include "base/span.h"

enum { MOST_GRAMS = 1024, GRAM_SLOTS = 8 * MOST_GRAMS };

struct grams {
    size_t width; /* at most 7 */
    size_t count;
    size_t slot_mask; /* a short text uses, and so touches, only the first slots */
    uint64_t keys[MOST_GRAMS];
    uint16_t slots[GRAM_SLOTS]; /* a position in `keys` plus one, or 0 */
};

/* Reads as much of the text as fits. Texts count as having a space at each end. */
void grams_init(struct grams *grams, struct span text, size_t width);

/* Sets found[i] for each gram in the text, and returns how many were not set before. */
size_t grams_mark(const struct grams *grams, struct span text, bool *found);

/* From 0 to 1: the grams shared, against the sizes of both texts. */
double grams_cosine(const struct grams *grams, struct span text);
