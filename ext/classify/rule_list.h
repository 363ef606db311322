/* Reads a list of TOML's literal strings where it lies. */
#pragma once

#include "base/span.h"

/* Steps over the next string of a list. False when there is none. */
bool rule_list_take(struct span *list, struct span *item);
