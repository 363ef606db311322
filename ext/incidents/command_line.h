/* Reads a shell command line into the tools that it runs. */
#pragma once

#include "incidents/step.h"

enum { MOST_STEPS = 16 };

struct command_line {
    struct step steps[MOST_STEPS]; /* none when the line only shows things */
    size_t count;
    bool shows_files;    /* so an error in the output may be an old one */
    bool ends_in_viewer; /* so a bad exit code may only mean that nothing was found */
};

/* `checkout` and `directory`, where the line starts, may be NULL. */
void command_line_read(struct arena *arena, struct span text, const char *checkout,
                       const char *directory, struct command_line *line);
