/* Lessons read from the store to be judged against a query. */
#pragma once

#include "lessons/tags.h"
#include "recall/query.h"
#include "recall/search.h"

enum feature {
    FEATURE_WORDS,   /* BM25, as a share of the most that the query could score */
    FEATURE_PHRASES, /* the share of the query's runs of five bytes found, rare ones counting more
                      */
    FEATURE_TASK,    /* how alike the query and the task are spelled */
    FEATURE_LESSON,  /* the same for the lesson */
    FEATURE_LENGTH,  /* the logarithm of the number of words */
    FEATURE_COSINE,
    FEATURE_COUNT,
};

struct candidate {
    const struct search *source; /* the project's store or the personal one */
    int64_t seq;
    const char *id;
    struct span fields[FIELD_TERMS]; /* of the wording that fits the query best */
    double confidence;
    bool is_foreign;          /* from another project */
    const char *missing_path; /* NULL unless the lesson is stale; see candidate_check_paths */
    const char *caveat;       /* "", or words about that path to put after the lesson */
    bool has_vector;
    struct term_matches matches;
    double features[FEATURE_COUNT];
    double keyword_points;
    double relevance; /* points above the floor */
    double score;     /* from 0 to 1 */
    bool is_clear;    /* fits well enough to be shown unasked */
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

/* Sets missing_path and caveat. It asks the file system, so it is for lessons that will be shown.
 */
int candidate_check_paths(struct candidate *candidate);

/* The lesson's place in the list, or NULL. */
struct candidate **candidates_find(const struct candidates *candidates, int64_t seq);
void candidates_add(struct candidates *candidates, struct arena *arena,
                    struct candidate *candidate);

/* How much each field counts in keyword matching. */
extern const float recall_field_weights[FIELD_COUNT];
