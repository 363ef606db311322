/* Small readers of a message's words and numbers. */
#pragma once

#include "base/span.h"

static inline bool is_hex(char c) {
    return ascii_hex_value(c) >= 0;
}

static inline size_t run_of(struct span text, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < text.size && belongs(text.data[size])) {
        size++;
    }
    return size;
}

/* `words` are in lower case. */
static inline bool is_one_of(struct span word, const char *const *words, size_t count) {
    for (size_t i = 0; word.size && i < count; i++) {
        if (ascii_to_lower(word.data[0]) == words[i][0] && span_is_ignoring_case(word, words[i])) {
            return true;
        }
    }
    return false;
}

/* Steps over text of this shape, in which 9 is a digit and f a hex digit. */
static inline bool take_shape(struct span *text, const char *shape) {
    size_t size = strlen(shape);
    for (size_t i = 0; i < size; i++) {
        char c = (char)(i < text->size ? text->data[i] : '\0');
        if (shape[i] == '9' ? !ascii_is_digit(c) : shape[i] == 'f' ? !is_hex(c) : c != shape[i]) {
            return false;
        }
    }
    *text = span_from(*text, size);
    return true;
}

static inline bool take_digits(struct span *text) {
    size_t digits = run_of(*text, ascii_is_digit);
    *text = span_from(*text, digits);
    return digits > 0;
}
