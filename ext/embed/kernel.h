/* The BERT pass, compiled once for each set of vector instructions. */
#pragma once

#include "embed/tokenize.h"
#include "embed/weights.h"

struct kernel {
    const char *name;
    bool (*is_usable)(void); /* on this processor */

    /* Sums the last layer's states over the tokens. False when out of memory. */
    bool (*encode)(const struct weights *weights, const struct tokens *tokens, float sum[WIDTH]);

    /* The pass's matrix product, for measuring it alone. `tokens` is a multiple of 8, and the
     * arrays are aligned to 32 bytes and laid out as in pass/lanes.h. */
    void (*multiply)(const struct linear *linear, const void *in, void *out, size_t tokens);
};

extern const struct kernel avx2_kernel;
extern const struct kernel portable_kernel;

/* The fastest first, and ended by NULL. The last one is always usable. */
extern const struct kernel *const kernels[];

const struct kernel *kernel_best(void);
