/* A later run, as a try at the job of an open mistake. */
#pragma once

#include "remedies/mistake.h"

/* What a run did about one mistake. */
struct attempt {
    struct job failed;
    struct job tried;
    const struct part *part; /* NULL when the line does not do the job */
    struct change change;
    const char *entry; /* the line's last "cd FOLDER && " before the job, or "" */
};

/* `id` is NULL when nothing but a retry or an edit is left to explain the difference. */
struct candidate_remedy {
    const char *id;
    const char *command;
    const char *fix;
    bool is_general; /* so one sighting is worth a briefing */
    bool is_change;  /* of the command, not only steps before it */
};

/* Looks for the job in the run's line, and notes what comes before it as steps. `culprit` is
 * the part of the line that failed, or NULL. */
bool attempt_read(const struct plan *plan, const struct part *culprit, struct mistake *mistake,
                  struct attempt *attempt);

/* What made the difference, should the attempt have passed. */
struct candidate_remedy attempt_remedy(const struct plan *plan, const struct mistake *mistake,
                                       const struct attempt *attempt);
