#include "sharing/progress.h"

#include "host/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { PAUSE_MS = 250, STEPS_BETWEEN_LOOKS = 20000 };

struct progress progress_start(const char *activity) {
    int64_t now = monotonic_milliseconds();
    return (struct progress){isatty(STDERR_FILENO), false, now, now, activity, 0};
}

static int show(void *context) {
    struct progress *progress = context;
    int64_t now = progress->is_wanted ? monotonic_milliseconds() : progress->shown_ms;
    if (now - progress->shown_ms >= PAUSE_MS) {
        (void)fprintf(stderr, "\r\033[K%s: ", progress->activity);
        if (progress->lines) {
            (void)fprintf(stderr, "%" PRId64 " lines, ", progress->lines);
        }
        (void)fprintf(stderr, "%" PRId64 " s", (now - progress->started_ms) / 1000);
        progress->shown_ms = now;
        progress->is_shown = true;
    }
    return 0;
}

void progress_count_line(struct progress *progress) {
    progress->lines++;
    show(progress);
}

void progress_follow(struct progress *progress, sqlite3 *db) {
    sqlite3_progress_handler(db, STEPS_BETWEEN_LOOKS, progress ? show : NULL, progress);
}

void progress_clear(struct progress *progress) {
    if (progress->is_shown) {
        (void)fputs("\r\033[K", stderr);
    }
    progress->is_shown = false;
}
