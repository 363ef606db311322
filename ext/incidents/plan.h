/* What one run changes in the store, and what there is to say about it. Nothing here writes: the
 * trigger of the view prepared_runs does, from the JSON arrays below. */
#pragma once

#include "incidents/run.h"

enum audience {
    AUDIENCE_PROGRAM, /* showings are noted, and no lesson is invited */
    AUDIENCE_AGENT,   /* hears each thing once in a conversation */
    AUDIENCE_PERSON,  /* hears it at every failure */
    AUDIENCE_NOBODY,  /* a run from the past */
};

/* The incident that an error of the run opens or continues. */
struct incident {
    int64_t id; /* 0 when there is none */
    int64_t first_run;
    bool is_counted;         /* as an occurrence of its pattern, by an earlier run */
    struct diagnostic error; /* its fullest and latest form, with the file from the checkout */
    const char *only_file;   /* these two are NULL when the error was in several */
    const char *only_test;
};

/* An open incident that the run does not show. */
struct absent_incident {
    int64_t id;
    int64_t last_run;
    const char *tool;
    bool is_gone;
};

struct plan {
    struct lookup *lookup;
    const struct run *run;
    enum audience audience;
    int64_t id;
    int64_t next_incident;
    const char *time;
    const char *conversation; /* may be NULL */
    const char *learner;      /* the conversation, or the day for runs that have none */

    struct incident *incidents; /* one for each of the run's errors */
    struct absent_incident *absent;
    size_t absent_count;
    bool is_answered;      /* a lesson or a remedy was found for it */
    bool has_learned;      /* a remedy */
    bool changes_mistakes; /* if only by counting as a command */
    bool must_be_kept;     /* it does more than that */
    struct buffer notes;   /* lines to say */

    struct buffer gone;     /* ids of incidents */
    struct buffer seen;     /* incidents */
    struct buffer shown;    /* lessons */
    int64_t invited;        /* an incident, or 0 */
    struct buffer mistakes; /* the rest are described in remedies/learning.c */
    struct buffer open_mistakes;
    struct buffer remedies;
};

/* These are the stages of a plan, in order. */
void plan_match_incidents(struct plan *plan);
void plan_show_lessons(struct plan *plan);
void plan_show_remedies(struct plan *plan);
void plan_follow_mistakes(struct plan *plan);
void plan_change_incidents(struct plan *plan);
void plan_invite_lesson(struct plan *plan);

/* Fills `incidents` and `absent`. The first stage does so, except for a line that only shows
 * things. */
void plan_read_incidents(struct plan *plan);

/* Appends a key and a number. */
static inline void json_add_number(struct buffer *out, const char *key, long long number) {
    buffer_printf(out, "%s\"%s\":%lld", span_ends(buffer_span(out), "{") ? "" : ",", key, number);
}
