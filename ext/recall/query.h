/* A text as the distinct words to look for, and how another text matches them. */
#pragma once

#include "base/arena.h"
#include "recall/stemmer.h"

enum { MOST_TERMS = 64 };

struct term {
    const char *word; /* as first met: the index stems it again */
    struct span stem;
    bool is_everyday;
    double weight; /* higher for rarer words; 1 until the index has been asked */
};

struct query {
    struct stemmer *stemmer;
    struct arena *arena; /* also remembers a failure */
    struct term terms[MOST_TERMS];
    size_t count;
    uint8_t beginnings[128]; /* a bit for the first two bytes of each stem, to skip most words */
};

/* Starts as {0}. */
struct term_matches {
    float counts[MOST_TERMS];
    bool is_near[MOST_TERMS]; /* one word starts with the other, as parse and parser do */
    size_t word_count;
};

/* Keeps the first MOST_TERMS terms, without stop words. */
void query_init(struct query *query, struct stemmer *stemmer, struct arena *arena,
                struct span text);

bool query_has(const struct query *query, struct span stem);

/* Adds `weight` to a term's count each time that it occurs in the text. */
void query_match(const struct query *query, struct span text, float weight,
                 struct term_matches *matches);

/* The weighted share of the terms that were found. */
double query_coverage(const struct query *query, const struct term_matches *matches);
