/* The last faults of the hook, which cannot report them itself. */
#include "doctor/checkup.h"
#include "hook/faults.h"
#include "host/files.h"

#include <stdlib.h>
#include <time.h>

enum { LARGEST_LOG = 1024 * 1024, SHOWN_FAULTS = 5 };

static void report_logged_fault(struct checkup *checkup, const char *path, struct span line) {
    time_t seconds = (time_t)strtoll(span_take_until(&line, ' ').data, NULL, 10);
    struct tm parts = {0};
    char when[64] = "";
    if (gmtime_r(&seconds, &parts)) {
        (void)strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", &parts);
    }
    struct error fix;
    error_set(&fix, SQLITE_OK, "once that is mended, delete %s", path);
    checkup_report(checkup, "hook log", CHECK_WARNING, fix.message, "%s %.*s", when,
                   SPAN_FORMAT(line));
}

static struct span message_of(struct span lines) {
    span_take_until(&lines, ' ');
    return span_take_until(&lines, '\n');
}

/* Passes over a line when the next says the same, as many hooks at once do. */
static struct span take_fault(struct span *rest) {
    struct span line = span_take_until(rest, '\n');
    while (rest->size && span_same(message_of(line), message_of(*rest))) {
        line = span_take_until(rest, '\n');
    }
    return line;
}

static void check_hook_log(struct checkup *checkup) {
    const char *path = fault_log_path(&checkup->arena);
    struct buffer log = {0};
    struct error error;
    int code = path ? file_read(path, LARGEST_LOG, &log, &error) : SQLITE_NOTFOUND;
    size_t count = 0;
    for (struct span rest = buffer_span(&log); rest.size; count++) {
        take_fault(&rest);
    }
    if (code != SQLITE_OK && code != SQLITE_NOTFOUND) {
        checkup_report(checkup, "hook log", CHECK_WARNING, "delete that file", "%s", error.message);
        count = 0;
    } else if (!count) {
        checkup_report(checkup, "hook log", CHECK_OK, NULL, "no faults");
    }
    for (struct span rest = buffer_span(&log); count; count--) {
        struct span line = take_fault(&rest);
        if (count <= SHOWN_FAULTS) {
            report_logged_fault(checkup, path, line);
        }
    }
    buffer_free(&log);
}

const struct check hook_log_check = {CHECK_LAST, check_hook_log};
