/* Every hook parses the schema into ten thousand small blocks and frees them again, which with
 * malloc is over a tenth of its time. So small blocks are cut from slabs, and a freed one waits in
 * the list for its size. Slabs are never given back. */
#include "host/memory.h"

#include "base/sqlite.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { STEP = 8, SLAB_SIZE = 32 * 1024 };

#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { LARGEST_SMALL = 0 }; /* the sanitizer must see each block */
#else
enum { LARGEST_SMALL = 512 };
#endif

struct block {
    int64_t size;            /* of what follows, a multiple of STEP */
    struct block *next_free; /* where the caller's bytes begin */
};

static struct block *free_blocks[LARGEST_SMALL / STEP + 1];
static char *slab;
static size_t slab_left;

static int round_up(int size) {
    return (size + STEP - 1) / STEP * STEP;
}

static struct block *block_of(void *memory) {
    return (struct block *)((char *)memory - STEP);
}

static struct block *cut_from_slab(size_t size) {
    if (slab_left < size) {
        slab = malloc(SLAB_SIZE);
        slab_left = slab ? SLAB_SIZE : 0;
    }
    if (!slab) {
        return NULL;
    }
    slab_left -= size;
    return (struct block *)(slab + slab_left);
}

static void *allocate(int size) {
    size = round_up(size);
    struct block *block = size > LARGEST_SMALL ? NULL : free_blocks[size / STEP];
    if (block) {
        free_blocks[size / STEP] = block->next_free;
        return &block->next_free;
    }
    size_t whole = (size_t)size + STEP;
    block = size > LARGEST_SMALL ? malloc(whole) : cut_from_slab(whole);
    if (!block) {
        return NULL;
    }
    block->size = size;
    return &block->next_free;
}

static void release(void *memory) {
    struct block *block = block_of(memory);
    if (block->size > LARGEST_SMALL) {
        free(block);
    } else {
        block->next_free = free_blocks[block->size / STEP];
        free_blocks[block->size / STEP] = block;
    }
}

static int size_of(void *memory) {
    return (int)block_of(memory)->size;
}

/* SQLite has rounded `size` up. */
static void *reallocate(void *memory, int size) {
    int old_size = size_of(memory);
    if (old_size > LARGEST_SMALL && size > LARGEST_SMALL) {
        struct block *block = realloc(block_of(memory), (size_t)size + STEP);
        if (!block) {
            return NULL;
        }
        block->size = size;
        return &block->next_free;
    }
    void *moved = allocate(size);
    if (moved) {
        memcpy(moved, memory, (size_t)(size < old_size ? size : old_size));
        release(memory);
    }
    return moved;
}

static int start(void *unused) {
    (void)unused;
    return SQLITE_OK;
}

void memory_set_up(void) {
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* Else each temporary table starts by allocating and touching 20 pages. */
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
    sqlite3_mem_methods methods = {.xMalloc = allocate,
                                   .xFree = release,
                                   .xRealloc = reallocate,
                                   .xSize = size_of,
                                   .xRoundup = round_up,
                                   .xInit = start};
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
}
