/* The third form of a report in JSON. The two that programs use are in parse.h. */
#pragma once

#include "parse/parse.h"

/* Appends the signal with each error's fingerprint, as lessons keep it. */
void report_add_stored(struct buffer *out, const struct report *report);
