#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

enum { SMALLEST_CAPACITY = 128 };

bool buffer_reserve(struct buffer *buffer, size_t extra) {
    if (buffer->failed) {
        return false;
    }
    if (extra < buffer->capacity - buffer->size) {
        return true;
    }
    size_t capacity = buffer->capacity + buffer->capacity / 2 + SMALLEST_CAPACITY;
    if (capacity <= buffer->size + extra) {
        capacity = buffer->size + extra + 1;
    }
    char *data = sqlite3_realloc64(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    data[buffer->size] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_add(struct buffer *buffer, struct span text) {
    if (text.size && buffer_reserve(buffer, text.size)) {
        memcpy(buffer->data + buffer->size, text.data, text.size);
        buffer->size += text.size;
        buffer->data[buffer->size] = '\0';
    }
}

void buffer_add_text(struct buffer *buffer, const char *text) {
    buffer_add(buffer, span_of(text));
}

void buffer_add_char(struct buffer *buffer, char c) {
    buffer_add(buffer, (struct span){&c, 1});
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size < 0) {
        buffer->failed = true;
    } else if (buffer_reserve(buffer, (size_t)size)) {
        va_start(arguments, format);
        (void)vsnprintf(buffer->data + buffer->size, (size_t)size + 1, format, arguments);
        va_end(arguments);
        buffer->size += (size_t)size;
    }
}

void buffer_truncate(struct buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void buffer_free(struct buffer *buffer) {
    sqlite3_free(buffer->data);
    *buffer = (struct buffer){0};
}
