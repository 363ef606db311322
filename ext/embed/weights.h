/* The model's tensors, where they lie in the mapped safetensors file. */
#pragma once

#include "embed/embed.h"
#include "embed/model_file.h"

enum {
    LAYERS = 6,
    HEADS = 12,
    WIDTH = EMBED_DIMENSIONS,
    HEAD_WIDTH = WIDTH / HEADS,
    INNER_WIDTH = 4 * WIDTH,
};

struct linear {
    const float *weight; /* a row of `inputs` values for each output */
    const float *bias;
    size_t outputs;
    size_t inputs;
};

struct norm {
    const float *weight;
    const float *bias;
};

struct layer {
    struct linear query;
    struct linear key;
    struct linear value;
    struct linear attention_output;
    struct norm attention_norm;
    struct linear widen;
    struct linear narrow;
    struct norm output_norm;
};

struct weights {
    const float *words; /* these three have rows of WIDTH values */
    const float *positions;
    const float *token_types;
    struct norm input_norm;
    struct layer layers[LAYERS];
};

/* Checks each tensor's type, shape and place, and reads none of its values. */
int weights_read(struct weights *weights, const struct model_file *file, struct error *error);
