/* Sets of tags, which keep their spelling and compare without case. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

enum { MAX_TAGS = 100, MAX_TAG_SIZE = 200 };

struct tag {
    const char *text;
    const char *folded;
};

/* Starts as {0}. The arena remembers a failed allocation. */
struct tags {
    struct tag *items;
    size_t count;
};

/* Adds a caller's tags: a JSON array of strings, or "a,b". */
int tags_add_given(struct tags *tags, struct arena *arena, struct span text, struct error *error);

/* Adds the tags of a stored lesson, to which no limit applies. A plain SQLite shell can store any
 * text there, so what is no JSON array is read as a list with commas. */
void tags_add_stored(struct tags *tags, struct arena *arena, struct span json);
void tags_add(struct tags *tags, struct arena *arena, struct span tag);

bool tags_include(const struct tags *tags, const struct tags *wanted);
void tags_add_json(struct buffer *out, const struct tags *tags);

/* A stored lesson's tags as a JSON array of strings, whatever was stored. */
struct span tags_mended(struct arena *arena, struct span stored);

/* The folded tags with spaces between them. */
struct span tags_as_words(const struct tags *tags, struct arena *arena);
