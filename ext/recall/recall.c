/* A query is searched for whole. When it is long, or finds nothing, each of its sentences is
 * searched for too, since the other sentences would drown the one that matters. */
#include "recall/recall.h"

#include "recall/personal.h"
#include "recall/relevance.h"
#include "recall/shortlist.h"
#include "recall/vectors.h"
#include "text/sentences.h"

#include <math.h>
#include <stdlib.h>

enum {
    CANDIDATES = 40,
    CANDIDATES_PER_SENTENCE = 12,
    SEARCH_FOR_OWN = 1000, /* rows to look through when other projects fill the list */
    SHORT_QUERY_TERMS = 16,
    LONGEST_SEARCHED = 8192, /* bytes of one text */
    SENTENCES_PER_END = 150, /* of a longer query, the start and the end are searched */
    EMBEDDED_PER_END = 12,   /* the same, for the model */
    SHORTEST_SENTENCE = 2,   /* in terms */
    RECIPROCAL_RANK_BIAS = 60,
};

/* In points of relevance. */
static const double near_miss = 1.5; /* no lesson is given from further below the floor */
static const double outclassed = 6;  /* this far behind the best, a lesson is noise... */
static const double clear_match = 3; /* ...unless it is this far above the floor */
static const double keyword_sentence_penalty = 0.8;
static const double semantic_sentence_penalty = 1.4;
static const double second_opinion_penalty = 3; /* when the whole query has found something */

struct margins {
    double near_tie;    /* in points: the floor does not part the best lesson from its equals */
    double clear_score; /* a larger store has more chance matches */
};
static const struct margins small_store_margins = {4.5, 0.508};
static const struct margins large_store_margins = {1.5, 0.63};

/* One text searched for. */
struct pass {
    const struct search *search;
    const struct candidate_filter *filter;
    const struct query *tag_words;
    size_t wanted;
    bool uses_model;
    bool is_sentence;
    double penalty; /* many sentences have many chances to match by luck */
    struct span text;
    struct query query;
    int64_t lesson_count;
    struct candidates candidates;
};

static int take_candidates(struct pass *pass, struct shortlist *shortlist) {
    struct candidate_filter filter = *pass->filter;
    size_t taken = 0;
    size_t own = 0;
    size_t passed_over = 0;
    struct scored_row row;
    while (own < pass->wanted && passed_over < SEARCH_FOR_OWN && shortlist_take(shortlist, &row)) {
        if (taken >= pass->wanted) {
            filter.is_project_only = true;
            passed_over++;
        }
        struct candidate **known = candidates_find(&pass->candidates, row.seq);
        struct candidate *candidate = known ? *known : NULL;
        int code = known ? SQLITE_OK
                         : candidate_read(pass->search, &filter, &pass->query, row.seq, &candidate);
        if (code != SQLITE_OK) {
            return code;
        }
        if (candidate && !known) {
            candidates_add(&pass->candidates, pass->search->arena, candidate);
        }
        taken += candidate != NULL;
        own += candidate && !candidate->is_foreign;
    }
    return SQLITE_OK;
}

static int gather_by_keyword(struct pass *pass) {
    struct shortlist_request request = {
        .field_weights = recall_field_weights,
        .wanted = pass->wanted,
        .reads_common_words = pass->filter->tags || pass->filter->is_project_only,
        .tag_words = pass->tag_words,
    };
    struct shortlist shortlist;
    int code = shortlist_make(pass->search, &pass->query, &request, &shortlist);
    pass->lesson_count = shortlist.lesson_count;
    if (code == SQLITE_OK) {
        code = take_candidates(pass, &shortlist);
    }
    shortlist_free(&shortlist);
    return code;
}

static int gather_by_meaning(struct pass *pass) {
    struct vector vector;
    int code = vector_make(pass->search, &pass->text, 1, &vector, &pass->uses_model);
    if (code != SQLITE_OK || !pass->uses_model) {
        return code;
    }
    struct shortlist shortlist;
    code = vectors_near(pass->search, &vector, pass->wanted, &shortlist);
    if (shortlist.lesson_count > pass->lesson_count) {
        pass->lesson_count = shortlist.lesson_count;
    }
    if (code == SQLITE_OK) {
        code = take_candidates(pass, &shortlist);
    }
    shortlist_free(&shortlist);
    for (size_t i = 0; i < pass->candidates.count && code == SQLITE_OK; i++) {
        struct candidate *candidate = pass->candidates.items[i];
        code = vector_cosine(pass->search, &vector, candidate->seq,
                             &candidate->features[FEATURE_COSINE], &candidate->has_vector);
    }
    return code;
}

/* Reciprocal rank fusion, scaled so that first in both rankings is 1. */
static double fused_ranks(const struct candidates *candidates, const struct candidate *candidate) {
    double by_keyword = 1;
    double by_meaning = 1;
    for (size_t i = 0; i < candidates->count; i++) {
        by_keyword += candidates->items[i]->keyword_points > candidate->keyword_points;
        by_meaning +=
            candidates->items[i]->features[FEATURE_COSINE] > candidate->features[FEATURE_COSINE];
    }
    double bias = RECIPROCAL_RANK_BIAS;
    return (bias + 1) / 2 * (1 / (bias + by_keyword) + 1 / (bias + by_meaning));
}

static double least_relevance(double best, double near_tie) {
    if (best > outclassed) {
        return fmin(best - outclassed, clear_match);
    }
    return best >= 0 ? fmin(0, fmax(best - near_tie, -near_miss)) : 0;
}

static void keep_relevant(const struct pass *pass, struct candidates *found) {
    bool fuses_ranks = pass->uses_model && pass->search->session->config.fusion == FUSION_RRF;
    struct margins margins =
        pass->lesson_count <= SMALL_STORE_LESSONS ? small_store_margins : large_store_margins;
    double best[2] = {-INFINITY, -INFINITY}; /* of this project, and of others */
    for (size_t i = 0; i < pass->candidates.count; i++) {
        struct candidate *candidate = pass->candidates.items[i];
        candidate->relevance -= pass->penalty;
        if (candidate->confidence >= 0.5) {
            best[candidate->is_foreign] = fmax(best[candidate->is_foreign], candidate->relevance);
        }
    }
    for (size_t i = 0; i < pass->candidates.count; i++) {
        struct candidate *candidate = pass->candidates.items[i];
        if (candidate->relevance < least_relevance(best[candidate->is_foreign], margins.near_tie)) {
            continue;
        }
        double trust = confidence_factor(candidate->confidence);
        double score = trust * relevance_score(candidate->relevance);
        candidate->is_clear = score >= margins.clear_score;
        candidate->score = fuses_ranks ? trust * fused_ranks(&pass->candidates, candidate) : score;
        struct candidate **known = candidates_find(found, candidate->seq);
        if (!known) {
            candidates_add(found, pass->search->arena, candidate);
        } else if (candidate->score > (*known)->score) {
            *known = candidate;
        }
    }
}

static int search_for(struct pass *pass, struct span text, struct candidates *found) {
    const struct search *search = pass->search;
    pass->text = span_head(text, LONGEST_SEARCHED);
    pass->candidates = (struct candidates){0};
    query_init(&pass->query, search->session->stemmer, search->arena, pass->text);
    if (pass->is_sentence && pass->query.count < SHORTEST_SENTENCE) {
        return SQLITE_OK;
    }
    int code = gather_by_keyword(pass);
    if (code == SQLITE_OK && pass->uses_model && pass->query.count) {
        code = gather_by_meaning(pass);
    }
    if (code == SQLITE_OK && pass->candidates.count) {
        relevance_judge(&pass->query, pass->text, pass->lesson_count, &pass->candidates);
        keep_relevant(pass, found);
    }
    return code;
}

static bool is_near_an_end(size_t index, size_t count, size_t reach) {
    return index < reach || count - index <= reach;
}

static int search_sentences(struct pass *pass, struct span text, struct candidates *found) {
    size_t count = 0;
    for (struct span rest = text; rest.size; count++) {
        sentence_take(&rest);
    }
    bool has_model = pass->uses_model;
    pass->is_sentence = true;
    pass->wanted = CANDIDATES_PER_SENTENCE;
    double penalty = has_model ? semantic_sentence_penalty : keyword_sentence_penalty;
    pass->penalty = (found->count ? second_opinion_penalty : penalty) +
                    0.5 * log(fmin((double)count, 2 * SENTENCES_PER_END));
    int code = SQLITE_OK;
    for (size_t i = 0; count > 1 && i < count && code == SQLITE_OK; i++) {
        struct span sentence = sentence_take(&text);
        if (is_near_an_end(i, count, SENTENCES_PER_END)) {
            pass->uses_model = has_model && is_near_an_end(i, count, EMBEDDED_PER_END);
            code = search_for(pass, sentence, found);
        }
    }
    return code;
}

static int compare_found(const void *left, const void *right) {
    const struct candidate *a = *(struct candidate *const *)left;
    const struct candidate *b = *(struct candidate *const *)right;
    if (a->is_foreign != b->is_foreign) {
        return a->is_foreign ? 1 : -1;
    }
    if (a->score != b->score) {
        return a->score < b->score ? 1 : -1;
    }
    return a->seq < b->seq ? 1 : -1;
}

static bool repeats_one_of(const struct candidate *candidate, struct candidate *const *others,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (span_same(others[i]->fields[FIELD_LESSON], candidate->fields[FIELD_LESSON]) &&
            span_same(others[i]->fields[FIELD_TASK], candidate->fields[FIELD_TASK])) {
            return true;
        }
    }
    return false;
}

/* An import keeps teammates' copies of one lesson apart. */
static void keep_distinct(struct candidates *found, size_t limit) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count && kept < limit; i++) {
        if (!repeats_one_of(found->items[i], found->items, kept)) {
            found->items[kept++] = found->items[i];
        }
    }
    found->count = kept;
}

/* Adds what one store holds to `found`. */
static int search_store(const struct search *search, struct span text,
                        const struct candidate_filter *filter, size_t limit,
                        struct candidates *found) {
    struct pass pass = {.search = search,
                        .filter = filter,
                        .wanted = limit > CANDIDATES ? limit : CANDIDATES,
                        .uses_model = search->session->config.is_semantic};
    struct query tag_words;
    if (filter->tags) {
        query_init(&tag_words, search->session->stemmer, search->arena,
                   tags_as_words(filter->tags, search->arena));
        pass.tag_words = &tag_words;
    }
    struct candidates own = {0};
    int code = search_for(&pass, text, &own);
    if (code == SQLITE_OK && (!own.count || pass.query.count > SHORT_QUERY_TERMS)) {
        code = search_sentences(&pass, text, &own);
    }
    for (size_t i = 0; i < own.count; i++) {
        candidates_add(found, search->arena, own.items[i]);
    }
    return code;
}

int recall(const struct search *search, struct span text, const struct candidate_filter *filter,
           size_t limit, struct candidates *found) {
    *found = (struct candidates){0};
    if (text.size > MAX_QUERY_SIZE) {
        return error_set(search->error, SQLITE_ERROR, "the query is longer than %d bytes",
                         MAX_QUERY_SIZE);
    }
    int code = session_start_search(search->session, search->error);
    for (; search && code == SQLITE_OK; search = search_next_store(search)) {
        code = search_store(search, span_trim(text), filter, limit, found);
    }
    if (found->count) {
        qsort(found->items, found->count, sizeof(struct candidate *), compare_found);
    }
    keep_distinct(found, limit);
    for (size_t i = 0; i < found->count && code == SQLITE_OK; i++) {
        code = candidate_check_paths(found->items[i]);
    }
    return code;
}
