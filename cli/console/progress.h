/* One line on stderr about work that takes a while, when that is a terminal. */
#pragma once

#include "base/sqlite.h"

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *activity;
    int64_t done_bytes;
    int64_t total_bytes; /* 0 when unknown */

    bool is_wanted;
    bool is_shown;
    int64_t started_ms;
    int64_t next_ms;
};

void progress_start(struct progress *progress, const char *activity);

/* Redraws the line when it is due. Cheap enough to call often. */
void progress_tick(struct progress *progress);

/* Ticks while the connection runs statements. The struct must outlive it. */
void progress_follow(struct progress *progress, sqlite3 *db);

/* Call before printing anything else. */
void progress_clear(struct progress *progress);
