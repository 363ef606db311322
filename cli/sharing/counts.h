/* The counts of a merge, in words. */
#pragma once

#include "console/context.h"

/* Prints "VERB 2 new lessons, 1 vote.", or `nothing`, and then a line for each remark. */
void counts_describe(struct command_context *command, const struct json *counts, const char *verb,
                     const char *nothing);
