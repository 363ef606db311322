#include "base/arena.h"

#include "base/sqlite.h"

#include <stdarg.h>
#include <stdio.h>

enum { ALIGNMENT = 8, FIRST_BLOCK = 4000, LARGEST_BLOCK = 256 * 1024, FIRST_ITEMS = 8 };

struct arena_block {
    struct arena_block *previous;
    uint64_t used;
    uint64_t capacity;
    _Alignas(ALIGNMENT) char data[];
};

static struct arena_block *add_block(struct arena *arena, size_t needed) {
    size_t capacity = arena->blocks ? 2 * arena->blocks->capacity : FIRST_BLOCK;
    capacity = capacity > LARGEST_BLOCK ? LARGEST_BLOCK : capacity;
    capacity = capacity < needed ? needed : capacity;
    struct arena_block *block = sqlite3_malloc64(sizeof *block + capacity);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *block = (struct arena_block){.previous = arena->blocks, .capacity = capacity};
    arena->blocks = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t size) {
    size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->blocks;
    if (!block || block->capacity - block->used < padded) {
        block = add_block(arena, padded);
    }
    if (!block) {
        return NULL;
    }
    void *memory = block->data + block->used;
    block->used += padded;
    return memset(memory, 0, size);
}

char *arena_copy(struct arena *arena, struct span text) {
    char *copy = text.data ? arena_alloc(arena, text.size + 1) : NULL;
    return copy ? memcpy(copy, text.data, text.size) : NULL;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = size < 0 ? NULL : arena_alloc(arena, (size_t)size + 1);
    if (text) {
        va_start(arguments, format);
        (void)vsnprintf(text, (size_t)size + 1, format, arguments);
        va_end(arguments);
    }
    arena->failed |= !text;
    return text;
}

struct span arena_take(struct arena *arena, struct buffer *buffer) {
    struct span text = {arena_copy(arena, buffer_span(buffer)), buffer->size};
    arena->failed = arena->failed || buffer->failed;
    buffer_free(buffer);
    return text.data ? text : span_of("");
}

void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_size) {
    /* The capacity is the next power of two, so it need not be stored. */
    bool is_full = count >= FIRST_ITEMS && (count & (count - 1)) == 0;
    if (items && !is_full) {
        memset((char *)items + count * item_size, 0, item_size);
        return items;
    }
    void *grown = arena_alloc(arena, (count ? 2 * count : FIRST_ITEMS) * item_size);
    return grown && items ? memcpy(grown, items, count * item_size) : grown;
}

void arena_free(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *previous = arena->blocks->previous;
        sqlite3_free(arena->blocks);
        arena->blocks = previous;
    }
    arena->failed = false;
}
