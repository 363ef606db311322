/* Which error of a run, and which command of its line, a remedy is about. */
#pragma once

#include "incidents/run.h"

/* The error that explains the rest, if any does: wrong usage or something missing. Else the first
 * that states a cause, or NULL. */
const struct run_error *run_first_cause(const struct run *run);

/* The part of the line that met the error. */
const struct part *run_culprit(const struct run *run, const struct run_error *error);
