/* Growing text. A failed allocation is remembered and later appends do nothing, so a run of them
 * needs one check of `failed` at its end. Starts as {0}. */
#pragma once

#include "base/span.h"
#include "base/sqlite.h"

struct buffer {
    char *data; /* from sqlite3_malloc, always terminated; NULL until the first append */
    size_t size;
    size_t capacity;
    bool failed;
};

/* Makes room for `extra` more bytes and a terminator. */
bool buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_add(struct buffer *buffer, struct span text);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
PRINTF_LIKE(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);

/* Shortens the text to `size` bytes and keeps the memory. */
void buffer_truncate(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

/* Never NULL. */
static inline const char *buffer_text(const struct buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

static inline struct span buffer_span(const struct buffer *buffer) {
    return (struct span){buffer_text(buffer), buffer->size};
}
