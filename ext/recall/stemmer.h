/* Porter stems, from the same FTS5 tokenizer that the search index uses. */
#pragma once

#include "base/error.h"
#include "text/words.h"

struct stemmer;

struct stem {
    char bytes[LONGEST_WORD];
    size_t size;
};

int fts5_interface(sqlite3 *db, fts5_api **api, struct error *error);

int stemmer_new(fts5_api *api, struct stemmer **stemmer, struct error *error);
void stemmer_free(struct stemmer *stemmer);

/* Takes a word from words_visit. False when out of memory. */
bool stemmer_stem(struct stemmer *stemmer, struct span word, struct stem *stem);
