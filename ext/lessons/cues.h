/* The cues that bring a lesson unasked, other than its errors: files, guard and always. */
#pragma once

#include "recall/candidates.h"

/* Appends a JSON array of the cues, checked and redacted, that a caller's value stands for. */
int cue_add_values(struct buffer *json, struct arena *arena, struct span kind, struct span value,
                   const char *checkout, struct error *error);

struct cued_lesson {
    struct candidate *lesson;
    const char *cue;
};

struct cued_lessons {
    struct cued_lesson *items; /* the project's and then the personal ones, most trusted first */
    size_t count;
};

/* The subject is a file's path, a command line, or absent for `always`. */
int cues_find(const struct search *search, struct span kind, struct span subject,
              struct cued_lessons *found);
