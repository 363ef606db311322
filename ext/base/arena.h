/* Many allocations that are freed together. A failure returns NULL and is also remembered in
 * `failed`. Starts as {0}. */
#pragma once

#include "base/buffer.h"

struct arena {
    struct arena_block *blocks;
    bool failed;
};

/* Zeroed and aligned for pointers and doubles. */
void *arena_alloc(struct arena *arena, size_t size);

/* A terminated copy. Absent text gives NULL without being a failure. */
char *arena_copy(struct arena *arena, struct span text);

/* NULL after a failure. */
PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);

/* Moves a buffer's text, or its failure, into the arena. The result is never absent. */
struct span arena_take(struct arena *arena, struct buffer *buffer);

/* Grows an array of `count` items that only this function has allocated, and returns it with
 * room for one more zeroed item. On failure the old array stays valid. */
void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_size);

void arena_free(struct arena *arena);
