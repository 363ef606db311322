#pragma once

#include "base/error.h"
#include "base/span.h"

/* The work grows with the product of the lengths, so a longer text is refused: SQLITE_TOOBIG. */
enum { SIMILARITY_MAX_CHARACTERS = 100000 };

/* 1 - Levenshtein distance / the longer length, over code points; 1 for two empty texts. */
int text_similarity(struct span a, struct span b, double *similarity, struct error *error);
