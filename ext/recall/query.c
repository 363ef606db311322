#include "recall/query.h"

enum { SHORTEST_NEAR_STEM = 4 };

struct matcher {
    const struct query *query;
    float weight;
    struct term_matches *matches;
};

/* Stemming changes only the end of a word, so a word and its stem agree on this. */
static unsigned beginning(struct span word) {
    unsigned second = word.size > 1 ? (unsigned char)word.data[1] : 0;
    return ((unsigned char)word.data[0] * 32U + second) % 1024;
}

static struct span stem_of(const struct query *query, struct span word, struct stem *stem) {
    if (!stemmer_stem(query->stemmer, word, stem)) {
        query->arena->failed = true;
    }
    return (struct span){stem->bytes, stem->size};
}

bool query_has(const struct query *query, struct span stem) {
    for (size_t i = 0; i < query->count; i++) {
        if (span_same(query->terms[i].stem, stem)) {
            return true;
        }
    }
    return false;
}

static void add_term(void *context, struct span word, enum word_kind kind) {
    struct query *query = context;
    if (query->count == MOST_TERMS || kind == WORD_IDEOGRAPH || is_stop_word(word)) {
        return;
    }
    struct stem storage;
    struct span stem = stem_of(query, word, &storage);
    if (query_has(query, stem)) {
        return;
    }
    struct term term = {arena_copy(query->arena, word),
                        {arena_copy(query->arena, stem), stem.size},
                        is_everyday_word(word),
                        1};
    if (!query->arena->failed && stem.size) {
        query->terms[query->count++] = term;
        query->beginnings[beginning(word) / 8] |= (uint8_t)(1 << beginning(word) % 8);
    }
}

void query_init(struct query *query, struct stemmer *stemmer, struct arena *arena,
                struct span text) {
    *query = (struct query){.stemmer = stemmer, .arena = arena};
    if (!words_visit(text, add_term, query)) {
        arena->failed = true;
    }
}

static void match_word(void *context, struct span word, enum word_kind kind) {
    const struct matcher *matcher = context;
    const struct query *query = matcher->query;
    matcher->matches->word_count += kind != WORD_IDEOGRAPH;
    if (!(query->beginnings[beginning(word) / 8] & 1 << beginning(word) % 8)) {
        return;
    }
    struct stem storage;
    struct span stem = stem_of(query, word, &storage);
    for (size_t i = 0; i < query->count && stem.size; i++) {
        struct span wanted = query->terms[i].stem;
        size_t shared = stem.size < wanted.size ? stem.size : wanted.size;
        if (stem.data[0] != wanted.data[0] || memcmp(stem.data, wanted.data, shared) != 0) {
            continue;
        }
        if (stem.size == wanted.size) {
            matcher->matches->counts[i] += matcher->weight;
        } else if (shared >= SHORTEST_NEAR_STEM && ascii_is_alpha(stem.data[shared - 1])) {
            matcher->matches->is_near[i] = true;
        }
    }
}

void query_match(const struct query *query, struct span text, float weight,
                 struct term_matches *matches) {
    if (!words_visit(text, match_word, &(struct matcher){query, weight, matches})) {
        query->arena->failed = true;
    }
}

double query_coverage(const struct query *query, const struct term_matches *matches) {
    double found = 0;
    double total = 0;
    for (size_t i = 0; i < query->count; i++) {
        found += matches->counts[i] > 0 ? query->terms[i].weight : 0;
        total += query->terms[i].weight;
    }
    return total > 0 ? found / total : 0;
}
