#include "embed/kernel.h"

const struct kernel *const kernels[] = {
#ifdef __x86_64__
    &avx2_kernel,
#endif
    &portable_kernel,
    NULL,
};

const struct kernel *kernel_best(void) {
    const struct kernel *const *kernel = kernels;
    while (kernel[1] && !(*kernel)->is_usable()) {
        kernel++;
    }
    return *kernel;
}
