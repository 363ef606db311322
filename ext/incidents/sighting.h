/* Whether a run that lacks an error could have shown it. */
#pragma once

#include "incidents/run.h"

/* A way in which an open incident's error was seen. Absent text is "". */
struct sighting {
    const char *tool;
    const char *selection;
    const char *directory;
    const char *evaluator;
    const char *code;
    const char *file; /* as the tool printed it */
    const char *test;
    bool is_of_test;
    enum failure_stage stage;
    bool lacks_cause; /* the log named the test, and its reason was cut off */
};

/* Whether the step looked where the error was, by its folder and its selection. */
bool step_reaches(struct arena *arena, const char *checkout, const struct step *step,
                  const struct sighting *sighting);

/* Whether the step was told to leave out checks or tests that the earlier one ran. */
bool step_narrows(const struct step *step, const struct step *earlier);

bool run_shows_gone(struct arena *arena, const char *checkout, const struct run *run,
                    const struct sighting *sighting);
