/* PCRE2 with SQLite's allocator and a bound on the work of each search. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum regex_kind {
    REGEX_BUILT_IN,      /* over bytes, ignoring ASCII case; ^ and $ match at every line */
    REGEX_CUSTOM,        /* Unicode, with its steps counted over all starting positions */
    REGEX_FORMAT,        /* UTF-8; only named groups capture, and they may share a name */
    REGEX_CUSTOM_FORMAT, /* the same, with its steps counted */
};

enum { REGEX_MOST_GROUPS = 40 };

/* Owns every regex that it compiles. */
struct regex_engine;
struct regex;

/* NULL when out of memory. */
struct regex_engine *regex_engine_new(void);
void regex_engine_free(struct regex_engine *engine);

int regex_compile(struct regex_engine *engine, struct span pattern, enum regex_kind kind,
                  struct regex **regex, struct error *error);

/* Running out of steps or memory is an error, never "not found". A format's regex sees the text up
 * to its first invalid byte. */
int regex_search(struct regex *regex, struct span text, bool *found, struct error *error);

/* Groups are numbered from 1. */
size_t regex_group_count(const struct regex *regex);
struct span regex_group_name(const struct regex *regex, size_t number);

/* What a group held in the engine's last search, which found this regex in this text. Absent when
 * the group took no part. */
struct span regex_group(const struct regex *regex, struct span text, size_t number);
