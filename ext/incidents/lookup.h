/* Reads the store for a plan. The first failure is kept in `code`, and later calls do nothing. */
#pragma once

#include "recall/search.h"

struct lookup {
    struct search search;
    int code;
};

/* Starts a constant query with these texts as ?1, ?2 and so on. They must outlive its rows. */
#define LOOKUP(lookup, sql, ...)                                                                   \
    lookup_start(lookup, sql, (const char *const[]){__VA_ARGS__},                                  \
                 COUNT_OF(((const char *const[]){__VA_ARGS__})))
sqlite3_stmt *lookup_start(struct lookup *lookup, const char *sql, const char *const *values,
                           size_t count);

/* Steps to the next row. Call it until it is false, which resets the query. */
bool lookup_next(struct lookup *lookup, sqlite3_stmt *rows);

/* The first column of the last row, or 0. */
int64_t lookup_number(struct lookup *lookup, sqlite3_stmt *rows);

/* A copy in the arena, or NULL for NULL. */
const char *lookup_text(struct lookup *lookup, sqlite3_stmt *row, int column);

/* Text as it may be stored: printable, and without secrets. */
const char *stored_text(struct lookup *lookup, const char *text);

/* The first failure, the arena's included. */
int lookup_result(struct lookup *lookup);
