/* Keeps a result small, since an agent's context is scarce. */
#pragma once

#include "base/json.h"

/* Counts the text as it is sent: escaped once more, inside a string. */
bool budget_allows(struct span json, size_t budget);

/* Appends a result object in about `budget` bytes or fewer, by cutting long lists and texts. A
 * member `omitted` then counts what was left out, here and before. Signals always stay, so no
 * failure is hidden. */
void budget_add_result(struct buffer *out, const struct json *result, size_t budget,
                       size_t omitted_errors);
