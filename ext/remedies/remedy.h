/* Finding the remedies that are stored, and saying them. */
#pragma once

#include "incidents/lookup.h"
#include "parse/parse.h"

enum { MOST_REMEDIES_SHOWN = 2 };

/* The columns that remedy_of reads, from remedy_log as r. */
#define REMEDY_COLUMNS                                                                             \
    "r.id, r.error, r.command, r.fix, times_worked, times_failed,"                                 \
    " reflect_caveat(reflect_missing_path(paths))"

/* A remedy is quiet after this many failures in a row, and belongs to a project or to all. */
#define REMEDY_MAY_SPEAK(project) "failures_running < 2 AND coalesce(r.project = " project ", 1)"

struct remedy {
    const char *id;
    const char *error;
    const char *command;
    const char *fix;
    int times_worked;
    int times_failed;
    const char *caveat; /* "" unless it names a path that is gone */
};

struct remedy remedy_of(struct lookup *lookup, sqlite3_stmt *row);

/* Whether the shell could not expand the pattern that the message ends in. */
bool error_is_about_pattern(const struct diagnostic *error);

/* Whether a program, a module or a file is missing. */
bool error_is_missing(const struct diagnostic *error);

/* What remedies are stored under: a fingerprint that leaves out more than the error's own does. */
const char *remedy_key(struct arena *arena, const struct diagnostic *error);

/* The project that remedies learned now belong to. NULL when the store serves only this one. */
const char *remedy_project(const struct session *session);

/* The best remedies for the first errors that have any, but none whose fix is `tried`, which may be
 * NULL. Returns how many. */
size_t remedies_find(struct lookup *lookup, const struct diagnostic *const *errors, size_t count,
                     const char *tried, struct remedy found[MOST_REMEDIES_SHOWN]);

/* Appends the error as a quotation. To fit, it loses its long paths first, and then its end. */
void remedy_add_error(struct buffer *out, const struct remedy *remedy, size_t room);

/* Appends what worked, as in "it passed after `npm ci`". */
void remedy_add_fix(struct buffer *out, const struct remedy *remedy);

/* Appends the lines that open a conversation, or nothing. */
void briefing_add(struct lookup *lookup, struct buffer *out);
