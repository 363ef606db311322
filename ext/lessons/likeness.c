#include "lessons/likeness.h"

#include <math.h>

enum { GRAM_WIDTH = 3 };

/* The weights are fixed, not taken from the store, so that they work from its second lesson on. */
static const char advice_words[] =
    "always never avoid prefer use disallow enforce require prevent ensure rule usage instead "
    "check not no dont forbid sure keep warn report remember try recommend suggest allow over "
    "rather consistent specific specified certain possible all any only";
static const char common_words[] =
    "code function method variable value type call expression statement class object name argument "
    "parameter property attribute element file test error string array list number operator "
    "declaration definition define import module literal member return unnecessary valid invalid "
    "empty inside within outside style syntax";
static const double advice_weight = 0.05;
static const double common_weight = 0.4;
static const double spelling_weight = 0.3;

void likeness_init(struct likeness *likeness, struct stemmer *stemmer, struct arena *arena,
                   struct span lesson, struct span folded) {
    likeness->lesson = lesson;
    query_init(&likeness->terms, stemmer, arena, lesson);
    query_init(&likeness->advice_words, stemmer, arena, span_of(advice_words));
    query_init(&likeness->common_words, stemmer, arena, span_of(common_words));
    grams_init(&likeness->grams, folded, GRAM_WIDTH);
}

static double weight_of(const struct likeness *likeness, struct span stem) {
    if (query_has(&likeness->advice_words, stem)) {
        return advice_weight;
    }
    return query_has(&likeness->common_words, stem) ? common_weight : 1;
}

static double share_found(const struct likeness *likeness, const struct query *terms,
                          struct span text) {
    struct term_matches matches = {0};
    query_match(terms, text, 1, &matches);
    double found = 0;
    double total = 0;
    for (size_t i = 0; i < terms->count; i++) {
        double weight = weight_of(likeness, terms->terms[i].stem);
        found += matches.counts[i] > 0 || matches.is_near[i] ? weight : 0;
        total += weight;
    }
    return found / fmax(total, 1);
}

/* A rewording tends to keep all that the briefer lesson says; different advice swaps a word. */
double likeness_to(const struct likeness *likeness, struct span other, struct span folded) {
    struct query other_terms;
    query_init(&other_terms, likeness->terms.stemmer, likeness->terms.arena, other);
    return fmax(share_found(likeness, &likeness->terms, other),
                share_found(likeness, &other_terms, likeness->lesson)) +
           spelling_weight * grams_cosine(&likeness->grams, span_head(folded, MOST_GRAMS));
}
