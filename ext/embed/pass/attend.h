/* One head's attention, for one block of tokens. */
#pragma once

#include "embed/pass/lanes.h"

#include <math.h>

enum { FEATURES_AT_ONCE = 8 };

/* Scores the block's queries against each key, to the end of the last block of keys. */
KERNEL_INLINE void score(const floats *queries, const floats *keys, size_t count, floats *scores) {
    for (size_t first = 0; first < count; first += LANES, keys += WIDTH) {
        floats sums[LANES] = {0};
        for (size_t feature = 0; feature < HEAD_WIDTH; feature++) {
            const float *key = (const float *)&keys[feature];
            UNROLLED
            for (size_t lane = 0; lane < LANES; lane++) {
                sums[lane] = MULTIPLY_ADD(spread(key[lane]), queries[feature], sums[lane]);
            }
        }
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++) {
            scores[first + lane] = sums[lane] * (1 / sqrtf(HEAD_WIDTH));
        }
    }
}

/* Softmax, but for the division by the total, which is returned. */
KERNEL_INLINE floats exponentiate(floats *scores, size_t count) {
    floats largest = scores[0];
    for (size_t token = 1; token < count; token++) {
        largest = larger(largest, scores[token]);
    }
    floats total = {0};
    for (size_t token = 0; token < count; token++) {
        scores[token] = exponential(scores[token] - largest);
        total += scores[token];
    }
    return total;
}

/* The weighted mean of FEATURES_AT_ONCE features of the values. */
KERNEL_INLINE void blend(const floats *shares, floats total, const floats *values, size_t count,
                         floats *out) {
    floats sums[FEATURES_AT_ONCE] = {0};
    for (size_t token = 0; token < count; token++) {
        const float *value = (const float *)&values[token / LANES * WIDTH] + token % LANES;
        UNROLLED
        for (size_t i = 0; i < FEATURES_AT_ONCE; i++) {
            sums[i] = MULTIPLY_ADD(spread(value[i * LANES]), shares[token], sums[i]);
        }
    }
    UNROLLED
    for (size_t i = 0; i < FEATURES_AT_ONCE; i++) {
        out[i] = sums[i] * (1 / total);
    }
}

/* Replaces the queries by what they attend to among `count` tokens. Each pointer is to the head's
 * first feature: in the block for `queries`, and in the first block for the others. */
KERNEL_TARGET static void attend(floats *queries, const floats *keys, const floats *values,
                                 size_t count, floats *scores) {
    score(queries, keys, count, scores);
    floats total = exponentiate(scores, count);
    for (size_t first = 0; first < HEAD_WIDTH; first += FEATURES_AT_ONCE) {
        blend(scores, total, values + first, count, queries + first);
    }
}
