/* Walks the rows of a query, for results too large to hold at once. */
#pragma once

#include "host/store.h"

/* Returns SQLITE_OK for the next row, SQLITE_DONE to stop, or a failure with the error set. */
typedef int row_visitor(void *context, sqlite3_stmt *row, struct error *error);

/* Calls `visit` for each row of the query in an embedded file. `argument` is its ?1, or NULL. */
int visit_rows(struct store *store, const char *path, const char *argument, row_visitor *visit,
               void *context, struct error *error);
