/* Four lanes, which compilers turn into SSE2 or NEON, and into plain arithmetic elsewhere. */
#define LANES 4
#define KERNEL_TARGET
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "embed/pass/encode.h"

static bool is_usable(void) {
    return true;
}

const struct kernel portable_kernel = {"portable", is_usable, encode, multiply_tokens};
