/* How alike two vectors are. */
#pragma once

#include <stddef.h>

/* From -1 to 1, or NaN when a vector is all zeros or not finite. The floats need no alignment. */
double cosine_of_floats(const void *a, const void *b, size_t count);
