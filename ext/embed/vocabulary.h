/* The model's word pieces, found by their text. */
#pragma once

#include "embed/model_file.h"

enum {
    VOCABULARY_SIZE = 30522,
    VOCABULARY_SLOTS = 1 << 16,
    TOKEN_PADDING = 0,
    TOKEN_UNKNOWN = 100,
    TOKEN_START = 101,
    TOKEN_END = 102,
    TOKEN_MASK = 103,
};

struct vocabulary {
    const char *text;
    uint32_t starts[VOCABULARY_SIZE];
    uint8_t sizes[VOCABULARY_SIZE];
    uint16_t slots[VOCABULARY_SLOTS]; /* a hash table of token + 1, with 0 for a free slot */
};

/* Reads vocab.txt, a piece on each line. The vocabulary points into the file. */
int vocabulary_read(struct vocabulary *vocabulary, const struct model_file *file,
                    struct error *error);

/* The piece's token, or -1. */
int vocabulary_find(const struct vocabulary *vocabulary, struct span piece);
