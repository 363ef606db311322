/* The `terms` column: words for the search index that its tokenizer would not find by itself. */
#pragma once

#include "base/arena.h"

/* Returns `known` with the text's words added, each once. A lesson's own text needs only its
 * derived words; a merged wording or an error, not indexed elsewhere, needs them all. */
struct span terms_extend(struct arena *arena, struct span known, const struct span *texts,
                         size_t text_count, bool takes_plain_words);
