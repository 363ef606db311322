/* Reads the signals that a caller passes in, and names and redacts their errors. */
#pragma once

#include "session/session.h"

enum { MAX_SIGNALS_SIZE = 16 * 1024 * 1024, MOST_CAUSES = 100 };

/* Absent text is NULL, and absent numbers are 0. */
struct signal_error {
    const char *evaluator;
    const char *file;
    int line;
    int column;
    const char *code;
    const char *message;
    const char *test;
    bool is_warning;
    int stage;
    struct pattern pattern;
    char fingerprint[FINGERPRINT_SIZE];
};

struct signal {
    const char *evaluator;
    const char *passed; /* as JSON: true, false or null */
    const char *summary;
    struct signal_error *errors;
    size_t error_count;
};

struct signals {
    struct signal *items;
    size_t count;

    /* What a lesson would be about: the first distinct errors of the signals that did not pass,
     * or, when there are none, the warnings. */
    const struct signal_error *causes[MOST_CAUSES];
    size_t cause_count;
};

/* Takes a JSON array of signals, or one signal. Absent or blank text holds none. */
int signals_read(struct session *session, struct arena *arena, struct span json,
                 struct signals *signals, struct error *error);

/* Appends the signals as they are stored. */
void signals_add_json(struct buffer *out, const struct signals *signals);

/* The custom or built-in rule with this slug; for any other, a pattern that just bears the name. */
int pattern_named(struct session *session, struct arena *arena, const char *id,
                  struct pattern *pattern, struct error *error);
