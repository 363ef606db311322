/* One tool that a command line runs, and how much of the project it looks at. */
#pragma once

#include "base/arena.h"
#include "incidents/programs.h"

/* A selection is text with a line for each choice, which starts with one of these. */
enum choice {
    CHOICE_PATH = 'p', /* from the checkout */
    CHOICE_TEST_NAME = 'n',
    CHOICE_NARROWING = '-',
    CHOICE_WIDENING = '+',
    CHOICE_REPLACING = '=', /* also each argument of an unknown program */
};

/* How much of a step's output was kept, from most to least. */
enum filter { FILTER_NONE, FILTER_TAIL, FILTER_HEAD, FILTER_REDIRECTED, FILTER_LINES };

struct step {
    const struct part *part; /* NULL when it stands for a whole script */
    const char *tool;
    const struct dev_tool *known; /* or NULL */
    const char *selection;
    const char *directory; /* as in folders.h */
    enum filter filter;
    bool hides_exit_code; /* the line's exit code is another program's */
    bool skips_tests;
    bool stops_early;
    bool goes_on; /* after a test program has failed */
};

struct words {
    const char *const *items;
    size_t count;
};

struct words words_from(struct words words, size_t position);

/* "/usr/bin/python3.11" is python, and "./mvnw" is mvn. */
struct span program_of(const char *word);

/* How many words spell this program and subcommand, with any options between them, or 0. */
size_t words_match(struct words words, const char *name);

/* Drops variable assignments and launchers, such as `timeout 60` and `npx`. */
struct words words_unwrap(struct words words, bool *adds_operands);

/* `step` comes with its directory. `unseen` is NULL, or stands for input that is not in `words`. */
void step_read(struct arena *arena, const char *checkout, struct words words, const char *unseen,
               struct step *step);
