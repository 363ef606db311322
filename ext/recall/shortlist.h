/* The first pass of a search: the lessons that share the most, and the rarest, words with a query.
 *
 * FTS5's bm25() looks up every matching row, which is slow when a word is common. This reads only
 * each word's list of rows, and gives up on a list that turns out to be long. */
#pragma once

#include "recall/query.h"
#include "recall/search.h"

struct scored_row {
    int64_t seq;
    float score;
};

struct shortlist {
    struct scored_row *rows; /* a heap */
    size_t count;
    int64_t lesson_count; /* in the whole store */
};

struct shortlist_request {
    const float *field_weights;    /* FIELD_COUNT of them */
    size_t wanted;                 /* common words are read when rare ones give fewer rows */
    bool reads_common_words;       /* always, because a filter will drop many rows */
    const struct query *tag_words; /* NULL, or words that the tags must all hold */
};

/* Lets the connection's FTS5 tables hand over their lists. */
int shortlist_register(fts5_api *api, struct error *error);

/* Also sets each term's weight. Free the shortlist whatever this returns. */
int shortlist_make(const struct search *search, struct query *query,
                   const struct shortlist_request *request, struct shortlist *shortlist);

/* Makes a heap of rows that were scored in some other way. */
void shortlist_order(struct shortlist *shortlist);

/* Takes the best row that is left; of equals, the newest. */
bool shortlist_take(struct shortlist *shortlist, struct scored_row *row);
void shortlist_free(struct shortlist *shortlist);
