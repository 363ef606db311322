#include "embed/cosine.h"

#include <math.h>
#include <string.h>

static double float_at(const char *bytes, size_t index) {
    float value = 0;
    memcpy(&value, bytes + index * sizeof value, sizeof value);
    return value;
}

double cosine_of_floats(const void *a, const void *b, size_t count) {
    double product = 0;
    double a_squares = 0;
    double b_squares = 0;
    for (size_t i = 0; i < count; i++) {
        double x = float_at(a, i);
        double y = float_at(b, i);
        product += x * y;
        a_squares += x * x;
        b_squares += y * y;
    }
    double lengths = sqrt(a_squares * b_squares);
    return isnormal(lengths) ? fmax(-1, fmin(1, product / lengths)) : NAN;
}
