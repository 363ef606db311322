/* The inside of an embedder, for this folder and its test driver. */
#pragma once

#include "embed/kernel.h"

struct embedder {
    const struct kernel *kernel;
    bool is_loaded;
    struct model_file weights_file;
    struct model_file vocabulary_file;
    struct weights weights;
    struct vocabulary vocabulary;
};
