/* Runs a program to its end, and keeps what it prints. */
#pragma once

#include "base/buffer.h"
#include "host/process.h"

/* `output` and `errors` may be NULL. Gives the exit status, or -1 with errno set. */
int capture_program(struct process_plan plan, struct span input, struct buffer *output,
                    struct buffer *errors);

/* What git prints in `directory` for these words, trimmed. NULL when it fails or prints nothing. */
const char *capture_git(struct arena *arena, const char *directory, const char *const *words);
