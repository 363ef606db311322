/* UTF-8 that may be damaged. */
#pragma once

#include "base/buffer.h"

enum { UTF8_REPLACEMENT = 0xFFFD, UTF8_LONGEST = 4 };

/* Steps over one character of non-empty text. A bad byte reads as UTF8_REPLACEMENT. */
int32_t utf8_take(struct span *text);
bool utf8_is_valid(struct span text);

/* A surrogate or a value past Unicode is written as UTF8_REPLACEMENT. */
void utf8_add(struct buffer *out, int32_t code_point);

/* Appends the text with bad bytes and NULs replaced. */
void utf8_add_repaired(struct buffer *out, struct span text);

/* Appends the text without terminal escape sequences, control characters (tab and newline stay)
 * or invisible characters, and with bad bytes replaced. The joiners and selectors that scripts and
 * emoji need stay. */
void utf8_add_printable(struct buffer *out, struct span text);

/* The longest start of the text that fits in `size` bytes and splits no character. */
struct span utf8_prefix(struct span text, size_t size);
