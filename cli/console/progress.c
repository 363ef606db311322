#include "console/progress.h"

#include "console/screen.h"
#include "host/store.h"

#include <stdio.h>
#include <unistd.h>

enum { QUIET_MS = 500, REDRAW_MS = 100, STEPS_PER_TICK = 20000 };

void progress_start(struct progress *progress, const char *activity) {
    int64_t now = monotonic_milliseconds();
    *progress = (struct progress){.activity = activity,
                                  .is_wanted = is_capable_terminal(STDERR_FILENO),
                                  .started_ms = now,
                                  .next_ms = now + QUIET_MS};
}

void progress_tick(struct progress *progress) {
    int64_t now = progress->is_wanted ? monotonic_milliseconds() : 0;
    if (!progress->is_wanted || now < progress->next_ms) {
        return;
    }
    char amount[64] = "";
    double megabytes = (double)progress->done_bytes / 1e6;
    if (progress->total_bytes > progress->done_bytes) {
        (void)snprintf(amount, sizeof amount, " %.0f MB, %d%%,", megabytes,
                       (int)(100 * progress->done_bytes / progress->total_bytes));
    } else if (progress->done_bytes) {
        (void)snprintf(amount, sizeof amount, " %.1f MB,", megabytes);
    }
    (void)fprintf(stderr, "\r%s…%s %.1f s\033[K", progress->activity, amount,
                  (double)(now - progress->started_ms) / 1e3);
    progress->is_shown = true;
    progress->next_ms = now + REDRAW_MS;
}

static int tick_for_sqlite(void *progress) {
    progress_tick(progress);
    return 0;
}

void progress_follow(struct progress *progress, sqlite3 *db) {
    if (progress->is_wanted) {
        sqlite3_progress_handler(db, STEPS_PER_TICK, tick_for_sqlite, progress);
    }
}

void progress_clear(struct progress *progress) {
    if (progress->is_shown) {
        (void)fputs("\r\033[K", stderr);
        progress->is_shown = false;
    }
}
