/* Walks the rows of a query, for results too large to hold at once. */
#pragma once

#include "host/script.h"

/* Calls `visit` for each row of the query in an embedded file. `argument` is its ?1, or NULL. */
int visit_rows(struct store *store, const char *path, const char *argument, row_visitor *visit,
               void *context, struct error *error);
