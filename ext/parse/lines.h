/* Turns bytes, in pieces that end anywhere, into lines of printable UTF-8. */
#pragma once

#include "base/buffer.h"
#include "parse/skim.h"

enum { MAX_LINE_SIZE = 16 << 20 }; /* the rest of a longer line is skipped */

enum encoding { ENCODING_UNKNOWN, ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* Starts as zeros, but for `take` and `context`. */
struct lines {
    void (*take)(void *context, struct span line);
    void *context;
    struct skimmer *skimmer; /* while it is set, only lines with a telling word are given */
    enum encoding encoding;
    bool has_newline;
    struct buffer undecoded; /* the first bytes, or part of a UTF-16 character */
    struct buffer decoded;
    struct buffer partial; /* a line whose end has not come */
    struct buffer printable;
    struct buffer repaired;
    struct buffer tail; /* the last few thousand bytes, decoded but not cleaned */
};

void lines_feed(struct lines *lines, struct span bytes);

/* Gives the last line. False when memory ran out at any point. */
bool lines_finish(struct lines *lines);
void lines_free(struct lines *lines);
