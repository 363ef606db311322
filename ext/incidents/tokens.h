/* The words of a message or an option, whatever stands between them. */
#pragma once

#include "base/arena.h"

/* Steps over the next run of letters, digits and underscores. False at the end. */
bool take_token(struct span *text, struct span *token);

/* Whether a token of the text is in the list, whatever its case. */
bool has_listed_token(struct span text, const char *list);
