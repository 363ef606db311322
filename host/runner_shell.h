/* Starts an evaluator's shell, apart from our own input, output and signals. */
#pragma once

#include "host/runner.h"

#include <sys/types.h>

struct child {
    pid_t pid;                 /* also its process group's id */
    int output;                /* a pipe that never blocks, carrying its stdout and stderr */
    struct error missing_tool; /* empty, or the likely cause should the command fail */
};

int runner_start_shell(const struct runner_request *request, struct child *child,
                       struct error *error);
