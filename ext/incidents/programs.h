/* What is known of the programs that agents run. Lists are words with a space between them. In a
 * list of options, one that ends in "=" takes a value. */
#pragma once

#include "base/span.h"

enum operands {
    OPERANDS_PATHS,
    OPERANDS_TEST_NAMES,
    OPERANDS_TARGETS, /* they say what the program does, as in `make test` */
};

struct dev_tool {
    const char *name;      /* the program, and the word after it that makes it this tool */
    const char *parser;    /* NULL when it may run anything */
    const char *includes;  /* tools whose errors it would show too, separated by commas */
    bool is_partial;       /* it shows only some of the errors that its parser reads */
    const char *pass_mark; /* what it prints when it passes, to know it inside a script */
    bool sums_up_once;     /* at its end, so a log with that summary was not cut by `head` */
    enum operands operands;
    const char *everything; /* the operand for all files, when no operand means just this folder */

    const char *ignored;      /* only those that take a value need be listed */
    const char *folder;       /* it runs there */
    const char *project_file; /* it runs in that file's folder */
    const char *test_names;   /* only tests with such a name are run */
    const char *narrowing;    /* less is checked */
    const char *widening;     /* more is checked */
    const char *replacing;    /* something else is checked */
    const char *skips_tests;
    const char *stops_early;
};

/* A program that runs the rest of its command line. */
struct launcher {
    const char *name;
    const char *ignored;
    int operand_count;  /* before the command */
    bool needs_tool;    /* only when a known tool follows */
    bool adds_operands; /* which cannot be seen */
};

/* Each ends with {0}. */
extern const struct dev_tool dev_tools[];
extern const struct launcher launchers[];

/* Programs that only show things, so that an error in their output is not theirs. */
extern const char *const viewers[];

/* The words after `gh pr` and the like with which it does more than show. */
extern const char gh_actions[];

/* Shell words that change the surroundings of the commands after them. */
extern const char setting_builtins[];

/* Shell words that run nothing and print nothing of note. */
extern const char quiet_builtins[];

/* Shell words that stand before a command. */
extern const char shell_keywords[];

bool list_has(const char *list, char separator, struct span word);
