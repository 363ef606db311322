/* Text to tokens, as uncased BERT reads it. */
#pragma once

#include "embed/vocabulary.h"

enum { MAX_TOKENS = 256 };

struct tokens {
    int count;
    uint16_t ids[MAX_TOKENS]; /* from TOKEN_START to TOKEN_END */
};

/* Takes any bytes, and reads no further than the word that fills the window. */
void tokenize(const struct vocabulary *vocabulary, struct span text, struct tokens *tokens);
