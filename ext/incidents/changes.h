/* What a run does to the incidents of its checkout. Nothing here writes. */
#pragma once

#include "incidents/run.h"
#include "recall/search.h"

/* Each is JSON. */
struct incident_changes {
    struct span gone;    /* the ids of the incidents that it closes */
    struct span seen;    /* an object for each error that continues an incident or opens one */
    struct span signals; /* for reflect_known_lessons; absent when there is no error */
};

/* The `gone` of a run made at this time, or now when NULL. Both redact its command line. */
int incidents_find_gone(const struct search *search, struct run *run, const char *time,
                        struct span *gone);

int incidents_plan(const struct search *search, struct run *run, const char *time,
                   struct incident_changes *changes);

/* Text as it may be stored. The first failure is kept in `*code`, and later calls do nothing. */
const char *stored_text(const struct search *search, const char *text, int *code);
