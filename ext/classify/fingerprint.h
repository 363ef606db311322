/* What else the making of a fingerprint tells about an error. */
#pragma once

#include "classify/classify.h"

/* Whether the message compares a value with the one that a test expected. */
bool error_is_assertion(const struct error_facts *facts);
