/* Every format: the user's, those of sql/formats, and those in C. A hook makes a catalog in each
 * process, so the built-in files are read where they lie, and a regex is compiled on first use. */
#pragma once

#include "parse/data/prefilter.h"

struct catalog {
    struct arena arena;
    int references;
    struct format **formats; /* in the order in which they are offered a line */
    size_t count;
    struct format *fallback;        /* for tools that nobody has described; it is asked last */
    struct line_pattern **patterns; /* by rank */
    size_t pattern_count;
    uint64_t logs_begun;
    struct regex_engine *engine; /* this and the prefilter are made for the first log */
    struct prefilter *prefilter;
};

/* It keeps no pointer into the config, which may be NULL. */
int catalog_new(const struct config *config, struct catalog **catalog, struct error *error);

/* Drops a reference. */
void catalog_release(struct catalog *catalog);

/* Readies the catalog for reading a log. */
int catalog_prepare(struct catalog *catalog, struct error *error);

/* NULL for an unknown name. */
struct format *catalog_find(const struct catalog *catalog, struct span name);
