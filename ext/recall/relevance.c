#include "recall/relevance.h"

#include "text/grams.h"

#include <math.h>

enum { PHRASE_WIDTH = 5, TASK_WIDTH = 3, LONGEST_COMPARED = 4096 };

struct scratch {
    struct grams phrases;
    struct grams task;
    struct buffer folded;
    double phrase_weights[MOST_GRAMS];
    double total_phrase_weight;
    double average_length;
    bool found[]; /* for each candidate, which of the query's phrases it holds */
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

/* BM25 as a share of the most that the query could score, with part credit for near words. */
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
        count += matches->counts[i] > 0 || matches->is_near[i];
    }
    return count;
}

void relevance_judge(const struct query *query, struct span text, int64_t lesson_count,
                     const struct candidates *candidates) {
    size_t size = sizeof(struct scratch) + candidates->count * MOST_GRAMS;
    struct scratch *scratch = sqlite3_malloc64(size);
    if (!scratch) {
        query->arena->failed = true;
        return;
    }
    memset(scratch, 0, size);
    struct span folded = fold(scratch, span_trim(text));
    grams_init(&scratch->phrases, folded, PHRASE_WIDTH);
    grams_init(&scratch->task, folded, TASK_WIDTH);
    weigh_phrases(scratch, candidates);
    for (size_t i = 0; i < candidates->count; i++) {
        scratch->average_length +=
            (double)candidates->items[i]->matches.word_count / (double)candidates->count;
    }
    (void)lesson_count;
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = candidates->items[i];
        candidate->keyword_score =
            10.9 * word_share(query, &candidate->matches, scratch->average_length) +
            7.8 * phrase_share(scratch, i) +
            6.0 * grams_cosine(&scratch->task, fold(scratch, candidate->fields[FIELD_TASK])) -
            0.52 * log((double)candidate->matches.word_count + 1);
        candidate->relevance =
            candidate->keyword_score + 2 * log(matched_terms(query, &candidate->matches) + 0.5) - 5;
        if (candidate->has_vector)
            candidate->relevance += 14 * (candidate->cosine - 0.25);
    }
    query->arena->failed = query->arena->failed || scratch->folded.failed;
    buffer_free(&scratch->folded);
    sqlite3_free(scratch);
}

double relevance_score(double relevance) {
    return 1 / (1 + exp(-relevance / 6));
}

double confidence_factor(double confidence) {
    double doubt = fmax(0, 1 - 2 * confidence);
    return (0.96 + 0.04 * confidence) * (1 - doubt * doubt);
}
