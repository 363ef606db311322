/* Whether two reports tell of one error. A fingerprint says so for most, but a test's failure is
 * also printed with its message cut, with no message, or with other values. */
#pragma once

#include "parse/parse.h"

/* Whether the log left out all or part of the message. */
static inline bool error_is_partial(const struct diagnostic *error) {
    return error->is_cut || error->is_name_only;
}

/* Whether a remedy or an invitation may rest on the message. */
bool error_states_cause(const struct diagnostic *error);

/* `known` was met first. When it `spans_tests`, its `test` is one of several that it failed. */
bool same_error(const struct diagnostic *known, bool spans_tests, const struct diagnostic *error);
