#include "recall/relevance.h"

#include "text/grams.h"

#include <math.h>

enum {
    PHRASE_WIDTH = 5,
    SPELLING_WIDTH = 3,
    LONGEST_COMPARED = 4096,
    CROWD_RANK = 10,
    RIVAL_RANK = 3,
    /* Below these the gate has not been measured, and would open for any one shared word. */
    FEWEST_LESSONS = 20,
    FEWEST_WORDS = 11,
};

/* In a small store a lesson may also pass on the sum of its evidence. Shares of the query would
 * punish each chatty word of a real prompt, which has only one or two words of its lesson. */
struct gate {
    double base;
    double per_evidence; /* BM25, not divided by the query's maximum */
    double per_phrase_evidence;
    double per_cosine;
    double per_matched_log;
    double per_rival_evidence; /* words that several lessons share single out none */
    double per_store_digit;
    double per_length_log;
    double per_query_log;
};

struct weights {
    double features[FEATURE_COUNT];

    /* The floor is the same for all of a query's candidates. */
    double floor;
    double per_store_digit; /* a larger store has more chance matches */
    double per_crowd_point; /* so has a query that many lessons fit a little */
    double per_matched_log; /* lowers it: several shared words are rarely chance */
    double per_distance;    /* raises it in a large store when no lesson is near in meaning */

    struct gate gate;
};

static const double same_topic_cosine = 0.45;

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
    .gate = {.base = 9.82,
             .per_evidence = 1.8,
             .per_phrase_evidence = 0.4,
             .per_matched_log = 2.5,
             .per_rival_evidence = -0.9,
             .per_store_digit = -3.6,
             .per_length_log = -2.2,
             .per_query_log = -2.1},
};

static const struct weights semantic_weights = {
    .features =
        {[FEATURE_WORDS] = 6, [FEATURE_PHRASES] = 6, [FEATURE_TASK] = 3.5, [FEATURE_COSINE] = 13},
    .floor = 3.58,
    .per_store_digit = 0.9,
    .per_crowd_point = 0.3,
    .per_distance = 10,
    .gate = {.base = 2.46,
             .per_evidence = 1.4,
             .per_cosine = 19,
             .per_rival_evidence = -0.6,
             .per_store_digit = -3.6,
             .per_length_log = -1.1,
             .per_query_log = -1.1},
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

/* `leaders` holds the highest values so far, falling. */
static void rank_among(double *leaders, size_t count, double value) {
    for (size_t rank = 0; rank < count; rank++) {
        double lower = fmin(value, leaders[rank]);
        leaders[rank] = fmax(value, leaders[rank]);
        value = lower;
    }
}

static double floor_for(const struct weights *weights, const struct query *query,
                        int64_t lesson_count, const struct candidates *candidates) {
    double leaders[CROWD_RANK] = {0};
    double nearest = 0;
    const struct candidate *best = candidates->items[0];
    for (size_t i = 0; i < candidates->count; i++) {
        double value = points(weights, candidates->items[i]);
        best = value > leaders[0] ? candidates->items[i] : best;
        rank_among(leaders, CROWD_RANK, value);
        nearest = fmax(nearest, candidates->items[i]->features[FEATURE_COSINE]);
    }
    double floor = weights->floor +
                   weights->per_store_digit * log10(fmin(fmax((double)lesson_count, 1), 1000)) +
                   weights->per_crowd_point * leaders[CROWD_RANK - 1] -
                   weights->per_matched_log * log(matched_terms(query, &best->matches) + 0.5);
    /* In a small store the gate makes up for a floor that is up to a point higher. */
    floor += lesson_count <= SMALL_STORE_LESSONS
                 ? fmin(1, (double)lesson_count / FEWEST_LESSONS)
                 : weights->per_distance * fmax(0, same_topic_cosine - nearest);
    /* A lesson with every word asked for always passes, however short or common the words. */
    return query_coverage(query, &best->matches) < 1 ? floor : fmin(floor, points(weights, best));
}

static const struct weights *weights_for(const struct candidate *candidate) {
    return candidate->has_vector ? &semantic_weights : &keyword_weights;
}

static void open_gate(const struct query *query, int64_t lesson_count,
                      const struct candidates *candidates) {
    double most_evidence = 0;
    for (size_t i = 0; i < query->count; i++) {
        most_evidence += query->terms[i].weight;
    }
    double shares[RIVAL_RANK] = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        rank_among(shares, RIVAL_RANK, candidates->items[i]->features[FEATURE_WORDS]);
    }
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = candidates->items[i];
        const struct gate *gate = &weights_for(candidate)->gate;
        const double *features = candidate->features;
        double above =
            gate->base + gate->per_evidence * most_evidence * features[FEATURE_WORDS] +
            gate->per_phrase_evidence * most_evidence * features[FEATURE_PHRASES] +
            gate->per_cosine * features[FEATURE_COSINE] +
            gate->per_matched_log * log(matched_terms(query, &candidate->matches) + 0.5) +
            gate->per_rival_evidence * most_evidence * shares[RIVAL_RANK - 1] +
            gate->per_store_digit * log10(fmax((double)lesson_count, FEWEST_LESSONS)) +
            gate->per_length_log * fmax(features[FEATURE_LENGTH], log(FEWEST_WORDS + 1)) +
            gate->per_query_log * log((double)query->count + 1);
        candidate->relevance = fmax(candidate->relevance, above);
    }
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
    if (lesson_count <= SMALL_STORE_LESSONS) {
        open_gate(query, lesson_count, candidates);
    }
}

double relevance_score(double relevance) {
    return 1 / (1 + exp(-relevance / 8));
}

double confidence_factor(double confidence) {
    double doubt = fmax(0, 1 - 2 * confidence);
    return (0.96 + 0.04 * confidence) * (1 - doubt * doubt);
}
