/* The diagnostics found so far, in bounded memory. */
#pragma once

#include "parse/format.h"

struct finding {
    struct diagnostic diagnostic; /* its strings lie in `text` */
    char *text;
    const struct parser *parser;
    const struct parser *host;
    enum proof proof;
    unsigned mentions; /* a bit for each kind */
    uint64_t key;
    size_t position;
    size_t serial;
    struct finding *next; /* in its bucket, newest first */
};

/* Each kind has room of its own, so that no number of warnings pushes out an error. A full shelf
 * keeps its first findings and its latest. */
enum { SHELF_ERRORS, SHELF_LOGGED, SHELF_WARNINGS, SHELF_COUNT };

struct shelf {
    struct finding **items;
    size_t count;
    size_t dropped;
};

/* Starts as {0}. */
struct findings {
    struct arena arena;
    struct shelf shelves[SHELF_COUNT];
    struct finding **buckets;
    size_t serial;
};

/* Adds the parser's draft, or merges it with an earlier mention. False when out of memory. */
bool findings_add(struct findings *findings, struct parser *parser);
void findings_free(struct findings *findings);
