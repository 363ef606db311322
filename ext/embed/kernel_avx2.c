/* Eight lanes with fused multiply-add: x86 processors since 2013. */
#include "embed/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define KERNEL_TARGET __attribute__((target("avx2,fma")))
#define MULTIPLY_ADD _mm256_fmadd_ps
#include "embed/pass/encode.h"

static bool is_usable(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

const struct kernel avx2_kernel = {"avx2", is_usable, encode, multiply_tokens};
#endif
