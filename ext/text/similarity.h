#pragma once

#include "base/error.h"
#include "base/span.h"

/* 1 - Levenshtein distance / the longer length, over code points; 1 for two empty texts. */
int text_similarity(struct span a, struct span b, double *similarity, struct error *error);
