/* An error that a conversation has met, while its next commands are watched for a remedy. */
#pragma once

#include "base/json.h"
#include "incidents/plan.h"
#include "remedies/job.h"

/* Of one command line. */
enum { MOST_PARTS = 32 };

/* Absent text is "". */
struct mistake {
    const char *key; /* see remedy_key */
    const char *error;
    const char *fingerprint;
    const char *category;  /* of its pattern */
    const char *entry;     /* "cd FOLDER && ", when that is what failed */
    const char *file;      /* from the checkout */
    const char *tool;      /* of the step that showed it */
    const char *command;   /* the job that failed, as job_add_text wrote it */
    const char *directory; /* where it ran */
    const char *line;      /* the whole command line, when it is short */
    const char *text_hash; /* the job's, in hex */
    const char *done;      /* a line for each command before the job, which did not help */
    const char *steps;     /* see steps.c */

    /* The remedy when the job ran without this error but failed on another. A pass confirms it. */

    const char *pending_id;
    const char *pending_fix;
    const char *pending_failed;
    int is_pending_general;
    int is_pending_change;

    int run; /* the last that showed the error */
    int incident;
    int commands; /* since the first */
    int is_misuse;
    int is_missing;    /* a program, a module or a file */
    int is_about_code; /* a failed test, or a finding at a line */
    int is_of_test;
    int is_about_pattern;
    int is_edited; /* files have changed since the last run that showed the error */
};

static inline struct arena *plan_arena(const struct plan *plan) {
    return plan->lookup->search.arena;
}

/* False when the command that met the error is not worth watching. */
bool mistake_open(const struct plan *plan, const struct run_error *cause,
                  const struct part *culprit, struct mistake *mistake);

/* Adds it to the plan's open mistakes, in the form that mistake_from reads. */
void mistake_keep_open(struct plan *plan, const struct mistake *mistake);
struct mistake mistake_from(const struct json *object);

/* Whether the fault is in what is installed or set, and not in the code. */
bool mistake_is_of_surroundings(const struct mistake *mistake);

/* How a later command differs from the one that failed. */
struct change {
    bool is_same_job;
    bool is_blamed; /* the error names what was changed, so an edit in between did not fix it */
    uint64_t hash;  /* 0 for the same command */
    bool only_adds; /* the same program, with more arguments */
    bool has_new_setting; /* a launcher, a variable or a path to the program was added */
    bool is_particular;   /* it may suit only one occasion, as a corrected path does */
};

struct change change_between(struct arena *arena, const struct mistake *mistake,
                             const struct job *failed, const struct job *tried);

/* Whether the job installs, builds, starts or otherwise prepares something. */
bool job_prepares(const struct job *job);

/* Notes a command other than the failed job. One that did not succeed can still be an edit. */
void steps_note(struct arena *arena, struct mistake *mistake, const struct job *failed,
                const struct job *step, bool has_succeeded);

/* Whether it is mkdir, cp or the like. */
bool job_handles_files(const struct job *job);

/* Whether the job only removes or stops something, and so fails when there is nothing to do. */
bool job_cleans_up(const struct job *job);

struct steps {
    uint64_t hash; /* 0 when there are none */
    bool is_particular;
};

/* Appends the steps that may have made the difference, each followed by " && ". With
 * `only_related`, the error must point to them. */
struct steps steps_add_text(struct buffer *out, const struct mistake *mistake, bool only_related);
