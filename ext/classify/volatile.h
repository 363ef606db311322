/* Recognises the parts of a message that change from one run of the same error to the next. */
#pragma once

#include "base/span.h"

enum { LONGEST_VALUE = 80 };

/* A stretch of text, and the part of it that still tells errors apart. */
struct stretch {
    size_t size; /* 0 when nothing was recognised */
    struct span kept;
};

/* `at` is the start of a word of `text`, and `previous` is the word before it. In an assertion,
 * what could be a compared value is kept. Each call reads a bounded number of bytes. */
struct stretch volatile_value_at(struct span text, size_t at, struct span previous,
                                 bool is_assertion);

/* Whether the text counts errors, tests or files, as in "Found 3 errors". */
bool has_count(struct span text);

/* Takes a whole run of path characters, with `after` being what follows it. */
struct stretch volatile_path(struct span path, struct span after);

static inline bool is_path_char(char c) {
    return ascii_is_alnum(c) || (unsigned char)c > 127 || c == '/' || c == '\\' || c == '.' ||
           c == '_' || c == '-' || c == '~' || c == '@' || c == '+';
}
