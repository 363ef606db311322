/* Reads reports from JSON: the signals that a caller passes in, and what reflect_report wrote. */
#pragma once

#include "parse/signal.h"
#include "session/session.h"

enum { MAX_SIGNALS_SIZE = 16 * 1024 * 1024, MOST_CAUSES = 100 };

#define signal_error diagnostic

struct signals {
    struct report *items;
    size_t count;

    /* What a lesson would be about: the first distinct errors of the signals that did not pass,
     * or, when there are none, the warnings. */
    const struct diagnostic *causes[MOST_CAUSES];
    size_t cause_count;
};

/* Takes a JSON array of signals, or one signal. Absent or blank text holds none. Every error
 * comes back with its pattern and fingerprint, and redacted. */
int signals_read(struct session *session, struct arena *arena, struct span json,
                 struct signals *signals, struct error *error);

/* The same for the JSON of reflect_report, but nothing is redacted. */
int report_read(struct session *session, struct arena *arena, struct span json,
                struct report *report, struct error *error);

/* Replaces the error's texts by copies that may be stored. */
int diagnostic_redact(struct arena *arena, struct diagnostic *diagnostic, struct error *error);

/* Appends the signals as they are stored. */
void signals_add_json(struct buffer *out, const struct signals *signals);

/* The custom or built-in rule with this slug; for any other, a pattern that just bears the name. */
int pattern_named(struct session *session, struct arena *arena, const char *id,
                  struct pattern *pattern, struct error *error);
