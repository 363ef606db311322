#include "base/span.h"

#include <limits.h>

size_t span_find(struct span text, const char *needle) {
    const char *found = text.size ? memmem(text.data, text.size, needle, strlen(needle)) : NULL;
    return found ? (size_t)(found - text.data) : SPAN_NOT_FOUND;
}

bool span_has(struct span text, const char *needle) {
    return span_find(text, needle) != SPAN_NOT_FOUND;
}

bool span_is_ignoring_case(struct span text, const char *expected) {
    if (text.size != strlen(expected)) {
        return false;
    }
    for (size_t i = 0; i < text.size; i++) {
        if (ascii_to_lower(text.data[i]) != ascii_to_lower(expected[i])) {
            return false;
        }
    }
    return true;
}

struct span span_trim_start(struct span text) {
    size_t blanks = 0;
    while (blanks < text.size && ascii_is_space(text.data[blanks])) {
        blanks++;
    }
    return span_from(text, blanks);
}

struct span span_trim_end(struct span text) {
    while (text.size && ascii_is_space(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

struct span span_trim(struct span text) {
    return span_trim_end(span_trim_start(text));
}

struct span span_take_until(struct span *text, char separator) {
    const char *found = text->size ? memchr(text->data, separator, text->size) : NULL;
    struct span taken = span_head(*text, found ? (size_t)(found - text->data) : text->size);
    *text = span_from(*text, taken.size + 1);
    return taken;
}

bool span_take_int(struct span *text, int *value) {
    int64_t number = 0;
    size_t digits = 0;
    for (; digits < text->size && ascii_is_digit(text->data[digits]); digits++) {
        number = number * 10 + (text->data[digits] - '0');
        if (number > INT_MAX) {
            return false;
        }
    }
    if (digits) {
        *value = (int)number;
        *text = span_from(*text, digits);
    }
    return digits > 0;
}

/* FNV-1a */
uint64_t span_hash(struct span text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < text.size; i++) {
        hash = (hash ^ (unsigned char)text.data[i]) * 0x100000001b3U;
    }
    return hash;
}
