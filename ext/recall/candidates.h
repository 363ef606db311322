/* Lessons read from the store to be judged against a query. */
#pragma once

#include "lessons/tags.h"
#include "recall/query.h"
#include "recall/search.h"

struct candidate {
    int64_t seq;
    const char *id;
    struct span fields[FIELD_TERMS]; /* of the wording that fits the query best */
    double confidence;
    bool is_foreign; /* from another project */
    bool has_vector;
    double cosine;
    struct term_matches matches;
    double keyword_score;
    double relevance; /* log-odds, with 0 at the floor */
    double score;     /* from 0 to 1 */
};

struct candidate_filter {
    const struct tags *tags; /* NULL, or all must be present */
    bool is_project_only;
};

struct candidates {
    struct candidate **items;
    size_t count;
};

/* Gives NULL for a lesson that is gone, superseded or filtered out. `query` may be NULL. */
int candidate_read(const struct search *search, const struct candidate_filter *filter,
                   const struct query *query, int64_t seq, struct candidate **candidate);

/* The lesson's place in the list, or NULL. */
struct candidate **candidates_find(const struct candidates *candidates, int64_t seq);
void candidates_add(struct candidates *candidates, struct arena *arena,
                    struct candidate *candidate);

/* How much each field counts in keyword matching. */
extern const float recall_field_weights[FIELD_COUNT];
