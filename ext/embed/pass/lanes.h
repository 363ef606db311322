/* Arithmetic on vectors that hold one token in each lane.
 *
 * The states of LANES tokens form a block, an array with one vector for each feature, and a text is
 * an array of blocks. A weight is thus always a single number spread over the lanes, so weights are
 * used as they lie in the file, and no sum ever runs across lanes. That matters because a hook is a
 * new process each time, and cannot prepare anything ahead.
 *
 * A kernel defines these before it includes the headers of this folder:
 *   LANES                  the floats in a vector
 *   KERNEL_TARGET          the attribute that allows its instructions
 *   MULTIPLY_ADD(a, b, c)  a * b + c */
#pragma once

#include "embed/kernel.h"

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef uint32_t bits __attribute__((vector_size(LANES * sizeof(float))));

/* Inlining turns a tile's size into constants, and unrolling then keeps its sums in registers. */
#define KERNEL_INLINE KERNEL_TARGET __attribute__((always_inline)) static inline
#define UNROLLED _Pragma("GCC unroll 12")

KERNEL_INLINE floats spread(float value) {
    return value - (floats){0};
}

KERNEL_INLINE floats larger(floats a, floats b) {
    bits is_a = (bits)(a > b);
    return (floats)(((bits)a & is_a) | ((bits)b & ~is_a));
}

/* The coefficients start with that of the highest power. */
KERNEL_INLINE floats polynomial(floats x, const float *coefficients, size_t count) {
    floats sum = spread(coefficients[0]);
    UNROLLED
    for (size_t i = 1; i < count; i++) {
        sum = MULTIPLY_ADD(sum, x, spread(coefficients[i]));
    }
    return sum;
}

/* e^x for x <= 0, as 2^n * e^r with a whole n and a small r. It stops falling at e^-40, which is
 * lost in any sum, and keeps products clear of the slow subnormal numbers. */
KERNEL_INLINE floats exponential(floats x) {
    static const float taylor[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    const float ln2 = 0.69314718F;
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    const int mantissa_bits = 23;
    x = larger(spread(-40), x);
    floats rounded = MULTIPLY_ADD(x, spread(1 / ln2), spread(rounder));
    floats r = MULTIPLY_ADD(rounded - rounder, spread(-ln2), x);
    floats power_of_two = (floats)(((bits)rounded << mantissa_bits) + (bits)spread(1));
    return polynomial(r, taylor, COUNT_OF(taylor)) * power_of_two;
}

/* x times the normal distribution function of x. The tail of that function comes from formula
 * 26.2.17 of Abramowitz and Stegun, which is good to 1e-7. */
KERNEL_INLINE floats gelu(floats x) {
    static const float series[] = {1.330274429F,  -1.821255978F, 1.781477937F,
                                   -0.356563782F, 0.319381530F,  0};
    const float density_at_zero = 0.39894228F;
    floats size = (floats)((bits)x & ~(bits)spread(-0.0F));
    floats t = 1 / MULTIPLY_ADD(size, spread(0.2316419F), spread(1));
    floats density = density_at_zero * exponential(x * x * -0.5F);
    floats tail = density * polynomial(t, series, COUNT_OF(series));
    return MULTIPLY_ADD(-size, tail, (x + size) * 0.5F);
}
