/* The end of a log, as the message of a failure that no parser explains. */
#pragma once

#include "parse/format.h"

/* "... [1234 characters truncated] ..." and its like, left by whoever shortened the log */
bool marks_cut(struct span body);

/* Writes the last few lines of `raw` that say something. False when out of memory. */
bool tail_describe(struct span raw, struct field *message);
