/* The diagnostics found so far, in bounded memory. */
#pragma once

#include "parse/format.h"

struct finding {
    struct diagnostic diagnostic; /* its strings lie in `text` */
    char *text;
    struct parser *parser;
    const struct parser *host;
    enum proof proof;
    unsigned mentions; /* a bit for each kind */
    uint64_t key;
    size_t position;
    size_t serial;
    size_t cause_rank;
    struct finding *next; /* in its bucket, newest first */
};

/* Each kind has room of its own, so that no number of warnings pushes out an error. A full list
 * keeps its first findings and, but for warnings, its latest. */
enum { KIND_ERRORS, KIND_LOGGED, KIND_WARNINGS, KIND_CAUSES, KIND_COUNT };

struct finding_list {
    struct finding **items;
    size_t count;
    size_t dropped;
};

/* Starts as {0}. */
struct findings {
    struct arena arena;
    struct finding_list lists[KIND_COUNT];
    struct finding **buckets;
    size_t bucket_count;
    size_t serial; /* of the latest draft */
};

/* Adds the parser's draft, or merges it with an earlier mention. False when out of memory. */
bool findings_add(struct findings *findings, struct parser *parser);
void findings_free(struct findings *findings);
