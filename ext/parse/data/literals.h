/* Derives from a regex a few pieces of plain text, one of which is in every line that it matches.
 */
#pragma once

#include "base/span.h"

enum { GRAM_SIZE = 3, LONGEST_LITERAL = 14, MOST_LITERALS = 64 };

/* Literals are compared by class: a letter's case, which digit and which white space don't count.
 */
static inline char literal_fold(char c) {
    if (ascii_is_digit(c)) {
        return '0';
    }
    return (char)(ascii_is_space(c) ? ' ' : ascii_to_lower(c));
}

struct line_literal {
    char text[LONGEST_LITERAL]; /* folded */
    uint8_t size;               /* at least GRAM_SIZE, or 1 when it is at the start */
    bool is_at_start;           /* of the line, after any indentation */
};

/* How unlikely the folded text is in an ordinary line. */
int literal_rarity(const char *text, size_t size);

/* Fills in at most MOST_LITERALS. Gives 0 when nothing is sure, so every line must be tried. */
size_t literals_of(struct span regex, struct line_literal *literals);
