/* The matrix product, which is over nine tenths of the work. */
#pragma once

#include "embed/pass/lanes.h"

/* The sums kept in registers. With their operands they fill all 16 of AVX2's. */
enum { TILE = 12 };

/* A tile's corner of each operand. */
struct tile {
    const float *weight;
    const float *bias;
    const floats *in;
    floats *out;
    const float *upcoming; /* weights to fetch from memory meanwhile, as many as the tile reads */
};

/* Computes TILE / `blocks` outputs for each of `blocks` blocks. */
KERNEL_INLINE void multiply_tile(struct tile tile, size_t inputs, size_t outputs, size_t blocks) {
    const size_t rows = TILE / blocks;
    floats sums[TILE];
    UNROLLED
    for (size_t i = 0; i < TILE; i++) {
        sums[i] = spread(tile.bias[i / blocks]);
    }
    for (size_t input = 0; input < inputs; input++) {
        __builtin_prefetch(tile.upcoming + input * rows, 0, 2);
        UNROLLED
        for (size_t i = 0; i < TILE; i++) {
            floats weight = spread(tile.weight[i / blocks * inputs + input]);
            sums[i] = MULTIPLY_ADD(weight, tile.in[i % blocks * inputs + input], sums[i]);
        }
    }
    UNROLLED
    for (size_t i = 0; i < TILE; i++) {
        tile.out[i % blocks * outputs + i / blocks] = sums[i];
    }
}

/* Computes the TILE outputs from `first` on, for each of `blocks` blocks. */
KERNEL_INLINE void multiply_band(const struct linear *linear, size_t inputs, size_t first,
                                 const floats *in, floats *out, size_t blocks) {
    size_t ahead = first + TILE < linear->outputs ? TILE * inputs : 0;
    for (size_t row = first; row < first + TILE; row += TILE / blocks) {
        const float *weight = linear->weight + row * inputs;
        struct tile tile = {weight, linear->bias + row, in, out + row, weight + ahead};
        multiply_tile(tile, inputs, linear->outputs, blocks);
    }
}

/* Each band of weights is fetched once, and meets every block while it is in the cache. */
KERNEL_INLINE void multiply_bands(const struct linear *linear, size_t inputs, const floats *in,
                                  floats *out, size_t blocks) {
    for (size_t first = 0; first < linear->outputs; first += TILE) {
        for (size_t block = 0; block < blocks;) {
            const floats *from = in + block * inputs;
            floats *to = out + block * linear->outputs;
            size_t left = blocks - block;
            if (left == 1) {
                multiply_band(linear, inputs, first, from, to, 1);
                block += 1;
            } else if (left == 3) {
                multiply_band(linear, inputs, first, from, to, 3);
                block += 3;
            } else {
                multiply_band(linear, inputs, first, from, to, 2);
                block += 2;
            }
        }
    }
}

/* With a constant number of inputs, all of a tile's rows are reached from one register. */
KERNEL_TARGET static void multiply(const struct linear *linear, const floats *in, floats *out,
                                   size_t blocks) {
    if (linear->inputs == WIDTH) {
        multiply_bands(linear, WIDTH, in, out, blocks);
    } else {
        multiply_bands(linear, INNER_WIDTH, in, out, blocks);
    }
}

static void multiply_tokens(const struct linear *linear, const void *in, void *out, size_t tokens) {
    multiply(linear, in, out, tokens / LANES);
}
