#include "parse/data/prefilter.h"

#include "parse/data/literals.h"

#include <limits.h>

enum { BUCKET_BITS = 13 };

/* One literal of one pattern. Probes are numbered from 1, and 0 ends a chain. */
struct probe {
    struct line_literal literal;
    struct line_pattern *pattern;
    uint32_t next;
    uint32_t gram_end; /* how much of the literal lies up to the end of the gram that filed it */
};

struct prefilter {
    struct probe *probes;
    uint32_t probe_count;
    uint32_t unfiled; /* the patterns with no literal */
    uint64_t searches;
    struct line_pattern *found;
    unsigned char folded[UCHAR_MAX + 1];
    uint32_t by_start[UCHAR_MAX + 1];
    uint32_t by_gram[1 << BUCKET_BITS];
};

struct prefilter *prefilter_new(struct arena *arena) {
    struct prefilter *prefilter = arena_alloc(arena, sizeof *prefilter);
    for (int c = 0; prefilter && c <= UCHAR_MAX; c++) {
        prefilter->folded[c] = (unsigned char)literal_fold((char)c);
    }
    return prefilter;
}

static uint32_t bucket_of(uint32_t gram) {
    return (gram * (0x9E3779B1U << CHAR_BIT)) >> (32 - BUCKET_BITS); /* drops the fourth byte */
}

/* Any gram of the literal would do. The rarest wakes the fewest probes in vain. */
static uint32_t *choose_chain(struct prefilter *prefilter, struct probe *probe) {
    const struct line_literal *literal = &probe->literal;
    if (literal->is_at_start) {
        return &prefilter->by_start[(unsigned char)literal->text[0]];
    }
    uint32_t *chain = &prefilter->unfiled;
    uint32_t gram = 0;
    int best = 0;
    for (uint32_t end = 1; end <= literal->size; end++) {
        gram = gram << CHAR_BIT | (unsigned char)literal->text[end - 1];
        uint32_t *bucket = &prefilter->by_gram[bucket_of(gram)];
        int rarity =
            end < GRAM_SIZE ? 0 : literal_rarity(literal->text + end - GRAM_SIZE, GRAM_SIZE);
        if (rarity && 2 * rarity + !*bucket >= best) {
            best = 2 * rarity + !*bucket;
            chain = bucket;
            probe->gram_end = end;
        }
    }
    return chain;
}

/* What literals_of gives for the patterns of sql/formats, in the order of their hashes. */
static const struct {
    uint64_t pattern_hash;
    struct line_literal literal;
} built_in[] = {
#include "literals.inc"
};

/* 0 for a pattern that is not built in. */
static size_t derived_at_build(const struct line_pattern *pattern, struct line_literal *literals) {
    uint64_t hash = span_hash(pattern->source);
    size_t first = 0;
    for (size_t end = COUNT_OF(built_in); first < end;) {
        size_t middle = first + (end - first) / 2;
        if (built_in[middle].pattern_hash < hash) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    size_t count = 0;
    for (; first < COUNT_OF(built_in) && built_in[first].pattern_hash == hash; first++) {
        literals[count++] = built_in[first].literal;
    }
    return count;
}

bool prefilter_add(struct prefilter *prefilter, struct arena *arena, struct line_pattern *pattern) {
    struct line_literal literals[MOST_LITERALS];
    size_t count = derived_at_build(pattern, literals);
    count = count ? count : literals_of(pattern->source, literals);
    if (!count) {
        literals[count++] = (struct line_literal){0};
    }
    for (size_t i = 0; i < count; i++) {
        struct probe *probes =
            arena_extend(arena, prefilter->probes, prefilter->probe_count, sizeof *probes);
        if (!probes) {
            return false;
        }
        prefilter->probes = probes;
        struct probe *probe = &probes[prefilter->probe_count++];
        *probe = (struct probe){.literal = literals[i], .pattern = pattern};
        uint32_t *chain = choose_chain(prefilter, probe);
        probe->next = *chain;
        *chain = prefilter->probe_count;
    }
    return true;
}

static void note(struct prefilter *prefilter, struct line_pattern *pattern) {
    if (pattern->found_in == prefilter->searches) {
        return;
    }
    pattern->found_in = prefilter->searches;
    struct line_pattern **link = &prefilter->found;
    while (*link && (*link)->rank < pattern->rank) {
        link = &(*link)->next_candidate;
    }
    pattern->next_candidate = *link;
    *link = pattern;
}

/* Notes the patterns of a chain whose literal is there, with its gram ending at `end`. */
static void check_chain(struct prefilter *prefilter, uint32_t number, struct span text,
                        size_t end) {
    while (number) {
        const struct probe *probe = &prefilter->probes[number - 1];
        size_t size = probe->literal.size;
        size_t start = end - probe->gram_end;
        number = probe->next;
        if (end < probe->gram_end || size > text.size - start) {
            continue;
        }
        while (size && prefilter->folded[(unsigned char)text.data[start + size - 1]] ==
                           (unsigned char)probe->literal.text[size - 1]) {
            size--;
        }
        if (!size) {
            note(prefilter, probe->pattern);
        }
    }
}

struct line_pattern *prefilter_search(struct prefilter *prefilter, struct span text) {
    prefilter->searches++;
    prefilter->found = NULL;
    struct span body = span_trim_start(text);
    size_t start = text.size - body.size;
    check_chain(prefilter, prefilter->unfiled, text, 0);
    if (body.size) {
        check_chain(prefilter, prefilter->by_start[prefilter->folded[(unsigned char)body.data[0]]],
                    text, start);
    }
    uint32_t gram = 0;
    unsigned all_bits = 0;
    for (size_t at = 0; at < text.size; at++) {
        unsigned char c = prefilter->folded[(unsigned char)text.data[at]];
        all_bits |= c;
        gram = gram << CHAR_BIT | c;
        uint32_t chain = prefilter->by_gram[bucket_of(gram)];
        if (__builtin_expect(chain, 0)) {
            check_chain(prefilter, chain, text, at + 1);
        }
    }
    /* Where case is ignored, the Kelvin sign is a K and the long S an S. */
    if (all_bits > SCHAR_MAX && (span_has(text, "\u212a") || span_has(text, "\u017f"))) {
        for (uint32_t i = prefilter->probe_count; i-- > 0;) {
            note(prefilter, prefilter->probes[i].pattern);
        }
    }
    return prefilter->found;
}
