#include "recall/relevance.h"

#include "text/grams.h"

#include <math.h>

enum { PHRASE_WIDTH = 5, SPELLING_WIDTH = 3, LONGEST_COMPARED = 4096, CROWD_RANK = 10 };

struct weights {
    double features[FEATURE_COUNT];

    /* The floor is the same for all of a query's candidates. */
    double floor;
    double per_store_digit; /* a larger store has more chance matches */
    double per_crowd_point; /* so has a query that many lessons fit a little */
    double per_matched_log; /* lowers it: several shared words are rarely chance */
};

static const struct weights keyword_weights = {
    .features = {[FEATURE_WORDS] = 13,
                 [FEATURE_PHRASES] = 7.5,
                 [FEATURE_TASK] = 5,
                 [FEATURE_LESSON] = 3,
                 [FEATURE_LENGTH] = -0.4},
    .floor = 3,
    .per_store_digit = 1.5,
    .per_crowd_point = 0.15,
    .per_matched_log = 3.2,
};

static const struct weights semantic_weights = {
    .features =
        {[FEATURE_WORDS] = 6, [FEATURE_PHRASES] = 6, [FEATURE_TASK] = 3.5, [FEATURE_COSINE] = 13},
    .floor = 3.58,
    .per_store_digit = 0.9,
    .per_crowd_point = 0.3,
};

/* Large, and not zeroed: a new process pays for every page that it touches. */
struct scratch {
    struct buffer folded;
    double *phrase_weights;
    double total_phrase_weight;
    bool *found; /* for each candidate, which of the query's phrases it holds */
    struct grams phrases;
    struct grams spelling;
};

static struct span fold(struct scratch *scratch, struct span text) {
    buffer_truncate(&scratch->folded, 0);
    words_fold(&scratch->folded, span_head(text, LONGEST_COMPARED));
    return buffer_span(&scratch->folded);
}

/* A phrase that most candidates hold says little about which is right. */
static void weigh_phrases(struct scratch *scratch, const struct candidates *candidates) {
    size_t count = scratch->phrases.count;
    for (size_t i = 0; i < candidates->count; i++) {
        bool *found = scratch->found + i * count;
        for (size_t field = 0; field < FIELD_TERMS; field++) {
            grams_mark(&scratch->phrases, fold(scratch, candidates->items[i]->fields[field]),
                       found);
        }
        for (size_t gram = 0; gram < count; gram++) {
            scratch->phrase_weights[gram] += found[gram];
        }
    }
    scratch->total_phrase_weight = 0;
    for (size_t gram = 0; gram < count; gram++) {
        double holders = scratch->phrase_weights[gram];
        scratch->phrase_weights[gram] = log(((double)candidates->count + 2) / (holders + 0.5));
        scratch->total_phrase_weight += scratch->phrase_weights[gram];
    }
}

static double phrase_share(const struct scratch *scratch, size_t index) {
    const bool *found = scratch->found + index * scratch->phrases.count;
    double weight = 0;
    for (size_t gram = 0; gram < scratch->phrases.count; gram++) {
        weight += found[gram] * scratch->phrase_weights[gram];
    }
    return weight > 0 ? weight / scratch->total_phrase_weight : 0;
}

/* A near word earns part of what an exact one does. */
static double word_share(const struct query *query, const struct term_matches *matches,
                         double average_length) {
    double damping = 0.4 + 0.6 * ((double)matches->word_count + 1) / (average_length + 1);
    double score = 0;
    double total = 0;
    for (size_t i = 0; i < query->count; i++) {
        double count = matches->counts[i];
        double credit = count > 0 ? count / (count + damping) : 0.37 * matches->is_near[i];
        score += credit * query->terms[i].weight;
        total += query->terms[i].weight;
    }
    return total > 0 ? score / total : 0;
}

static double matched_terms(const struct query *query, const struct term_matches *matches) {
    double count = 0;
    for (size_t i = 0; i < query->count; i++) {
        bool is_matched = matches->counts[i] > 0 || matches->is_near[i];
        count += is_matched * (query->terms[i].is_everyday ? 0.5 : 1);
    }
    return count;
}

static void measure(struct scratch *scratch, const struct query *query, struct span text,
                    const struct candidates *candidates) {
    struct span folded = fold(scratch, span_trim(text));
    grams_init(&scratch->phrases, folded, PHRASE_WIDTH);
    grams_init(&scratch->spelling, folded, SPELLING_WIDTH);
    scratch->phrase_weights = arena_alloc(query->arena, scratch->phrases.count * sizeof(double));
    scratch->found = arena_alloc(query->arena, scratch->phrases.count * candidates->count);
    if (query->arena->failed) {
        return;
    }
    weigh_phrases(scratch, candidates);
    double total_length = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        total_length += (double)candidates->items[i]->matches.word_count;
    }
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = candidates->items[i];
        double *features = candidate->features;
        features[FEATURE_WORDS] =
            word_share(query, &candidate->matches, total_length / (double)candidates->count);
        features[FEATURE_PHRASES] = phrase_share(scratch, i);
        features[FEATURE_TASK] =
            grams_cosine(&scratch->spelling, fold(scratch, candidate->fields[FIELD_TASK]));
        features[FEATURE_LESSON] =
            grams_cosine(&scratch->spelling, fold(scratch, candidate->fields[FIELD_LESSON]));
        features[FEATURE_LENGTH] = log((double)candidate->matches.word_count + 1);
    }
}

static double points(const struct weights *weights, const struct candidate *candidate) {
    double sum = 0;
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        sum += weights->features[i] * candidate->features[i];
    }
    return sum;
}

static double floor_for(const struct weights *weights, const struct query *query,
                        int64_t lesson_count, const struct candidates *candidates) {
    double leaders[CROWD_RANK] = {0}; /* falling */
    const struct candidate *best = candidates->items[0];
    for (size_t i = 0; i < candidates->count; i++) {
        double value = points(weights, candidates->items[i]);
        best = value > leaders[0] ? candidates->items[i] : best;
        for (size_t rank = 0; rank < CROWD_RANK; rank++) {
            double lower = fmin(value, leaders[rank]);
            leaders[rank] = fmax(value, leaders[rank]);
            value = lower;
        }
    }
    double floor = weights->floor +
                   weights->per_store_digit * log10(fmin(fmax((double)lesson_count, 1), 1000)) +
                   weights->per_crowd_point * leaders[CROWD_RANK - 1] -
                   weights->per_matched_log * log(matched_terms(query, &best->matches) + 0.5);
    /* A lesson with every word asked for always passes, however short or common the words. */
    return query_coverage(query, &best->matches) < 1 ? floor : fmin(floor, points(weights, best));
}

void relevance_judge(const struct query *query, struct span text, int64_t lesson_count,
                     const struct candidates *candidates) {
    struct scratch *scratch = sqlite3_malloc(sizeof *scratch);
    if (!scratch) {
        query->arena->failed = true;
        return;
    }
    scratch->folded = (struct buffer){0};
    measure(scratch, query, text, candidates);
    query->arena->failed = query->arena->failed || scratch->folded.failed;
    buffer_free(&scratch->folded);
    sqlite3_free(scratch);

    double keyword_floor = floor_for(&keyword_weights, query, lesson_count, candidates);
    double semantic_floor = floor_for(&semantic_weights, query, lesson_count, candidates);
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = candidates->items[i];
        candidate->keyword_points = points(&keyword_weights, candidate);
        candidate->relevance = candidate->has_vector
                                   ? points(&semantic_weights, candidate) - semantic_floor
                                   : candidate->keyword_points - keyword_floor;
    }
}

double relevance_score(double relevance) {
    return 1 / (1 + exp(-relevance / 8));
}

double confidence_factor(double confidence) {
    double doubt = fmax(0, 1 - 2 * confidence);
    return (0.96 + 0.04 * confidence) * (1 - doubt * doubt);
}
