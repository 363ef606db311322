/* Reads a shell command line into the tools that it runs. */
#pragma once

#include "base/shell.h"
#include "incidents/step.h"

enum { MOST_STEPS = 16 };

enum role {
    ROLE_RUNS,   /* it is a step */
    ROLE_SHOWS,  /* cat, grep */
    ROLE_WRITES, /* the same programs, when they change a file */
    ROLE_ENTERS, /* cd */
    ROLE_SETS,   /* export, source */
};

/* One simple command of a line. */
struct part {
    struct simple_command command;
    enum role role;
    const char *directory;
    const struct part *next;
};

struct command_line {
    const struct part *parts;      /* in order */
    struct step steps[MOST_STEPS]; /* none when the line only shows things */
    size_t count;
    bool shows_files;    /* so an error in the output may be an old one */
    bool ends_in_viewer; /* so a bad exit code may only mean that nothing was found */
};

/* `checkout` and `directory`, where the line starts, may be NULL. */
void command_line_read(struct arena *arena, struct span text, const char *checkout,
                       const char *directory, struct command_line *line);
