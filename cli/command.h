/* The commands of `reflect`. Each file cli/commands/NAME.c defines `NAME_command`, and the build
 * lists it. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

enum { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, MAX_OPTIONS = 20 };

/* The value of an option that may be repeated: its values are joined with commas. An option whose
 * value ends in "...", such as "GLOB...", may be repeated too, and its values make a JSON array. */
#define LIST_VALUE "A,B"

struct command_option {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;
};

/* A command line, checked against the command's options. */
struct invocation {
    const struct command *command;
    const char *values[MAX_OPTIONS];
    char **operands; /* ended by NULL */
    int operand_count;
    bool wants_help;
};

struct command {
    const char *name;
    const char *operands; /* for the usage line, such as "ID" or "[FILE]" */
    int least_operands;
    int most_operands; /* -1: any number */
    const char *summary;
    const char *details; /* may be NULL */
    struct command_option options[MAX_OPTIONS];
    bool ends_options_at_operand; /* the operands are another command line */
    bool never_fails;             /* runs with what could be read of a bad command line */
    int (*run)(const struct invocation *invocation);
};

/* The option's last value, "" for a flag that was given, or NULL. */
const char *invocation_option(const struct invocation *invocation, const char *name);

/* Each prints "reflect: ..." on stderr and returns the exit status. */
PRINTF_LIKE(1, 2) int command_fail(const char *format, ...);
PRINTF_LIKE(2, 3) int command_misused(const struct invocation *invocation, const char *format, ...);
