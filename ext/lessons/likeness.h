/* Whether two lessons probably give the same advice, in whatever word order. Only a hint: it cannot
 * tell "always" from "never". */
#pragma once

#include "recall/query.h"
#include "text/grams.h"

#define LIKELY_REWORDING 0.87

struct likeness {
    struct span lesson;
    struct query terms;
    struct grams grams;
    struct query advice_words;
    struct query common_words;
};

/* The arena remembers a failed allocation. */
void likeness_init(struct likeness *likeness, struct stemmer *stemmer, struct arena *arena,
                   struct span lesson, struct span folded);

/* From 0 to 1.3. */
double likeness_to(const struct likeness *likeness, struct span other, struct span folded);
