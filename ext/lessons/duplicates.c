#include "lessons/duplicates.h"

#include "lessons/likeness.h"
#include "recall/candidates.h"
#include "recall/shortlist.h"
#include "text/similarity.h"

#include <math.h>

enum { CANDIDATES = 8, LONGEST_COMPARED = 8192 };

static const float lesson_only[FIELD_COUNT] = {[FIELD_LESSON] = 1, [FIELD_TERMS] = 0.5F};

struct comparer {
    const struct search *search;
    const struct wording *wording;
    const char *superseded;
    struct span folded;
    struct likeness likeness;
    struct comparison *comparison;
    double best_similarity;
    double likenesses[MOST_SIMILAR];
};

static struct span fold(struct arena *arena, struct span text) {
    struct buffer folded = {0};
    words_fold(&folded, span_trim(text));
    return arena_take(arena, &folded);
}

static void add_similar(struct comparer *comparer, const char *id, double score) {
    struct comparison *comparison = comparer->comparison;
    size_t at = comparison->similar_count;
    comparison->similar_count += at < MOST_SIMILAR;
    for (; at > 0 && comparer->likenesses[at - 1] < score; at--) {
        if (at < MOST_SIMILAR) {
            comparison->similar[at] = comparison->similar[at - 1];
            comparer->likenesses[at] = comparer->likenesses[at - 1];
        }
    }
    if (at < MOST_SIMILAR) {
        comparison->similar[at] = id;
        comparer->likenesses[at] = score;
    }
}

static int compare_with(struct comparer *comparer, int64_t seq, bool seeks_similar) {
    const struct search *search = comparer->search;
    struct candidate *other = NULL;
    int code = candidate_read(search, &(struct candidate_filter){0}, NULL, seq, &other);
    if (code != SQLITE_OK || !other || span_is(span_of(comparer->superseded), other->id)) {
        return code;
    }
    struct span lesson = other->fields[FIELD_LESSON];
    struct span folded = fold(search->arena, lesson);
    double similarity = 0;
    code = text_similarity(span_head(comparer->folded, LONGEST_COMPARED),
                           span_head(folded, LONGEST_COMPARED), &similarity, search->error);
    double sizes[] = {(double)folded.size, (double)comparer->folded.size};
    if (fmax(sizes[0], sizes[1]) > LONGEST_COMPARED) {
        similarity = fmin(similarity, fmin(sizes[0] / sizes[1], sizes[1] / sizes[0]));
    }

    bool is_close = similarity >= search->session->config.dedup_threshold;
    if (is_close && similarity > comparer->best_similarity) {
        struct wording wording = wording_of(search->arena, lesson);
        if (wordings_agree(comparer->wording, &wording)) {
            comparer->best_similarity = similarity;
            comparer->comparison->original_id = other->id;
        }
    }
    double score = seeks_similar ? likeness_to(&comparer->likeness, lesson, folded) : 0;
    /* Another project's lesson is not this one's to supersede. */
    if (seeks_similar && !other->is_foreign && (is_close || score >= LIKELY_REWORDING)) {
        add_similar(comparer, other->id, score);
    }
    return code;
}

/* Needs no search, so an exact repeat is caught however common its words are. */
static int compare_with_same_words(struct comparer *comparer) {
    static const char sql[] = "SELECT seq FROM reflections"
                              " WHERE wording_key = ?1 AND superseded_by IS NULL LIMIT 20";
    const struct search *search = comparer->search;
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_int64(row, 1, wording_key(comparer->wording));
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        code = compare_with(comparer, sqlite3_column_int64(row, 0), false);
        if (code != SQLITE_OK) {
            sqlite3_reset(row);
            return code;
        }
    }
    return statement_finish(row, code, search->error);
}

static int compare_with_nearest(struct comparer *comparer, struct span lesson) {
    const struct search *search = comparer->search;
    likeness_init(&comparer->likeness, search->session->stemmer, search->arena, lesson,
                  comparer->folded);
    struct shortlist_request request = {.field_weights = lesson_only, .wanted = 1};
    struct shortlist shortlist;
    int code = shortlist_make(search, &comparer->likeness.terms, &request, &shortlist);
    struct scored_row row;
    for (int i = 0; i < CANDIDATES && code == SQLITE_OK && shortlist_take(&shortlist, &row); i++) {
        code = compare_with(comparer, row.seq, true);
    }
    shortlist_free(&shortlist);
    return code;
}

int compare_with_live(const struct search *search, struct span lesson,
                      const struct wording *wording, const char *superseded,
                      struct comparison *comparison) {
    *comparison = (struct comparison){0};
    struct comparer *comparer = arena_alloc(search->arena, sizeof *comparer);
    if (!comparer) {
        return error_no_memory(search->error);
    }
    comparer->search = search;
    comparer->wording = wording;
    comparer->superseded = superseded;
    comparer->folded = fold(search->arena, lesson);
    comparer->comparison = comparison;
    comparer->best_similarity = -1;

    int code = session_start_search(search->session, search->error);
    if (code == SQLITE_OK) {
        code = compare_with_same_words(comparer);
    }
    if (code == SQLITE_OK && !comparison->original_id) {
        code = compare_with_nearest(comparer, lesson);
    }
    if (comparison->original_id) {
        comparison->similar_count = 0;
    }
    return code;
}
