/* The lessons' vectors: making them, and finding those near a query's. */
#pragma once

#include "recall/search.h"
#include "recall/shortlist.h"

struct vector {
    int8_t values[EMBED_DIMENSIONS];
};

/* Embeds a query, or a lesson's fields as one text. While the model cannot be used, `*is_made` is
 * false and the session's `semantic_fault` says why. */
int vector_make(const struct search *search, const struct span *texts, size_t count,
                struct vector *vector, bool *is_made);

/* `*is_stored` is false for a lesson that has no vector yet. */
int vector_cosine(const struct search *search, const struct vector *query, int64_t seq,
                  double *cosine, bool *is_stored);

/* Lists the lessons nearest to the query, scored by cosine. Free the shortlist in any case. */
int vectors_near(const struct search *search, const struct vector *query, size_t wanted,
                 struct shortlist *shortlist);

/* Stores the vectors that lessons after `*after_seq` lack, up to `most`, and moves that mark. No
 * write lock is held while the model runs. */
int vectors_backfill(const struct search *search, int64_t *after_seq, int most, int *done);
