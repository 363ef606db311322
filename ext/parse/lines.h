/* Turns bytes, in pieces that end anywhere, into lines of printable UTF-8. */
#pragma once

#include "base/utf16.h"

enum { MAX_LINE_SIZE = 16 << 20 }; /* the rest of a longer line is skipped */

/* Starts as zeros, but for `take` and `context`. */
struct lines {
    void (*take)(void *context, struct span line);
    void *context;
    bool
        is_in_report; /* XML is not terminal text: while this is set, lines are given as they are */
    bool has_newline;
    size_t size, nul_count;
    struct decoder decoder;
    struct buffer partial; /* a line whose end has not come */
    struct buffer printable;
    struct buffer tail; /* the last few thousand bytes, decoded but not cleaned */
};

void lines_feed(struct lines *lines, struct span bytes);

/* Gives the last line. False when memory ran out at any point. */
bool lines_finish(struct lines *lines);

/* Whether so much of the input was NUL that it cannot be text in an encoding that we read. */
static inline bool lines_are_unreadable(const struct lines *lines) {
    return lines->nul_count > 1 && lines->nul_count >= lines->size / 3;
}

void lines_free(struct lines *lines);
