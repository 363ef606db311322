/* A view of bytes that someone else owns, and bounded helpers that read it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data; /* not terminated; NULL means "absent", as opposed to empty */
    size_t size;
};

#define SPAN_NOT_FOUND SIZE_MAX
#define SPAN_FORMAT(span) (int)(span).size, (span).data /* the arguments of "%.*s" */

static inline bool ascii_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Unlike strchr, it never finds NUL. */
static inline bool ascii_is_among(char c, const char *set) {
    while (*set && *set != c) {
        set++;
    }
    return *set;
}

static inline bool ascii_is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static inline bool ascii_is_alpha(char c) {
    return ascii_is_upper(c) || ascii_is_lower(c);
}

static inline bool ascii_is_alnum(char c) {
    return ascii_is_alpha(c) || ascii_is_digit(c);
}

static inline bool ascii_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char ascii_to_lower(char c) {
    return (char)(ascii_is_upper(c) ? c - 'A' + 'a' : c);
}

/* The digit's value, or -1. */
static inline int ascii_hex_value(char c) {
    if (ascii_is_digit(c)) {
        return c - '0';
    }
    char lower = ascii_to_lower(c);
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static inline struct span span_of(const char *text) {
    return (struct span){text, text ? strlen(text) : 0};
}

/* The first `size` bytes, or all when there are fewer. */
static inline struct span span_head(struct span text, size_t size) {
    return (struct span){text.data, size < text.size ? size : text.size};
}

/* What follows the first `offset` bytes. */
static inline struct span span_from(struct span text, size_t offset) {
    size_t skipped = offset < text.size ? offset : text.size;
    return skipped ? (struct span){text.data + skipped, text.size - skipped} : text;
}

static inline bool span_same(struct span a, struct span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is(struct span text, const char *expected) {
    return span_same(text, span_of(expected));
}

static inline bool span_starts(struct span text, const char *prefix) {
    return span_is(span_head(text, strlen(prefix)), prefix);
}

static inline bool span_ends(struct span text, const char *suffix) {
    size_t size = strlen(suffix);
    return size <= text.size && span_is(span_from(text, text.size - size), suffix);
}

/* Steps over `prefix` when the text starts with it. */
static inline bool span_take(struct span *text, const char *prefix) {
    bool found = span_starts(*text, prefix);
    if (found) {
        *text = span_from(*text, strlen(prefix));
    }
    return found;
}

/* The offset of the first `needle`, or SPAN_NOT_FOUND. */
size_t span_find(struct span text, const char *needle);
bool span_has(struct span text, const char *needle);
bool span_is_ignoring_case(struct span text, const char *expected);

struct span span_trim_start(struct span text);
struct span span_trim_end(struct span text);
struct span span_trim(struct span text);

/* Returns what stands before the first `separator`, or everything, and steps past both. */
struct span span_take_until(struct span *text, char separator);

/* Steps over decimal digits. False, with the text unchanged, when there are none or too many. */
bool span_take_int(struct span *text, int *value);

/* A 64-bit hash that is the same on every machine, so it may be stored. */
uint64_t span_hash(struct span text);
