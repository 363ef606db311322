/* Checks the lines of an export and collects them in temporary tables, so that the store is neither
 * created nor locked until all of them are known to be good. */
#pragma once

#include "console/progress.h"
#include "host/script.h"

#include <stdio.h>

enum { FORMAT_VERSION = 1 };

/* Starts as {store, progress}, where the store is an empty one with the project's config. */
struct stage {
    struct store *store;
    struct progress *progress;
    bool has_lessons;
};

int stage_begin(struct stage *stage, struct error *error);
int stage_line(struct stage *stage, struct span line, struct error *error);

/* Stages every line. An error names the line by its number. */
int stage_file(struct stage *stage, FILE *file, struct error *error);
