/* Lessons that need a person: stale ones, and those that a plain SQLite shell has broken. */
#include "doctor/checkup.h"

static int report_row(void *checkup, sqlite3_stmt *row, struct error *error) {
    (void)error;
    const char *fix = arena_copy(&((struct checkup *)checkup)->arena, statement_text(row, 1));
    checkup_report(checkup, "lessons", CHECK_WARNING, fix, "%.*s",
                   SPAN_FORMAT(statement_text(row, 0)));
    return SQLITE_OK;
}

static void check_lessons(struct checkup *checkup) {
    struct error error;
    if (script_visit(checkup->store, "sql/commands/check_lessons.sql", NULL, report_row, checkup,
                     &error) != SQLITE_OK) {
        checkup_report(checkup, "lessons", CHECK_FAULT, NULL, "%s", error.message);
    }
}

const struct check lessons_check = {CHECK_CONTENTS, check_lessons};
