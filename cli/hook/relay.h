/* Runs a command as if it had been started in our place, while reading what it prints. */
#pragma once

#include "parse/parse.h"

struct relay {
    struct log_reader *reader; /* may be NULL */
    struct buffer tail;        /* the end of the output, for the caller to free */
    int exit_code;             /* 128 plus the signal, when there is one */
    int signal_number;         /* that ended the command, or 0 */
    bool was_interrupted;
};

/* Returns 0, or the errno of a failure to start. */
int relay_run(struct relay *relay, char *const *words);

/* Ends this process by the signal that ended the command, if there was one. */
void relay_repeat_signal(const struct relay *relay);
