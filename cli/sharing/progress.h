/* A line on the terminal that shows long work going on. */
#pragma once

#include "base/sqlite.h"

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool is_wanted;
    bool is_shown;
    int64_t started_ms;
    int64_t shown_ms;
    const char *activity;
    int64_t lines;
};

/* Shows nothing unless stderr is a terminal, nor while the work is still short. */
struct progress progress_start(const char *activity);
void progress_count_line(struct progress *progress);

/* Keeps the line moving during the connection's statements, until called with NULL. */
void progress_follow(struct progress *progress, sqlite3 *db);
void progress_clear(struct progress *progress);
