#include "base/span.h"

#include <limits.h>

/* Needles and lines are short, so memmem's table would cost more than the search. */
size_t span_find(struct span text, const char *needle) {
    size_t size = strlen(needle);
    if (!size || size > text.size) {
        return !size && text.size ? 0 : SPAN_NOT_FOUND;
    }
    size_t anchor = needle[0] == ' ' && size > 1; /* a space is too common to look for */
    const char *end = text.data + text.size - size + anchor + 1;
    for (const char *at = text.data + anchor; (at = memchr(at, needle[anchor], (size_t)(end - at)));
         at++) {
        if (at[size - 1 - anchor] == needle[size - 1] && memcmp(at - anchor, needle, size) == 0) {
            return (size_t)(at - anchor - text.data);
        }
    }
    return SPAN_NOT_FOUND;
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
