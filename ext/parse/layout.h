/* Undoes what pasting does to a whole log: a margin on the left, and a blank after every line.
 * The first lines are held until they show whether the log has either. */
#pragma once

#include "base/buffer.h"

/* Starts as zeros, but for `take` and `context`. */
struct layout {
    void (*take)(void *context, struct span line);
    void *context;
    bool is_known;
    bool is_single_spaced;
    size_t margin; /* the least indentation so far */
    size_t text_lines;
    size_t blanks; /* since the last line with text */
    struct buffer held;
};

/* Takes void * to serve as the `take` of struct lines. */
void layout_feed(void *context, struct span line);

/* Gives what is held. False when memory ran out at any point. */
bool layout_finish(struct layout *layout);
void layout_free(struct layout *layout);
