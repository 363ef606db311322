/* Measures and breaks printable UTF-8 by the columns that it takes in a terminal. */
#pragma once

#include "base/span.h"

size_t columns_of(struct span text);

/* The longest start of the text that fits. It keeps accents with their letters. */
struct span columns_prefix(struct span text, size_t width);

/* Steps over the next line of the text, broken after a word or a wide character where it can be.
 * Always makes progress. */
struct span columns_take_line(struct span *text, size_t width);
