/* The plain text that every match of a regex must contain. */
#pragma once

#include "base/span.h"

enum { SHORTEST_LITERAL = 4 };

struct literal {
    struct span text; /* points into the regex; empty when there is none */
    bool is_whole;    /* the regex is this text and no more, so it need not be run */
};

/* The longest run of plain characters outside groups, classes and repeats. */
struct literal required_literal(struct span regex);

/* Whether the literal stands at this offset of the text, ignoring ASCII case. */
static inline bool literal_is_at(const struct literal *literal, struct span text, size_t offset) {
    if (literal->text.size > text.size - offset) {
        return false;
    }
    for (size_t i = 0; i < literal->text.size; i++) {
        char wanted = literal->text.data[i];
        char got = text.data[offset + i];
        if (wanted != got && !((wanted ^ got) == ('a' ^ 'A') && ascii_is_alpha(got))) {
            return false;
        }
    }
    return true;
}
