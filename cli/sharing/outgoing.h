/* Reads a store in the form in which it is shared. */
#pragma once

#include "host/script.h"

/* Gives the connection the functions, the views and the table `chosen` that sql/sharing/ reads.
 * Writes nothing to the store. */
int outgoing_prepare(struct store *store, bool takes_every_project, struct error *error);

/* Returns SQLITE_OK for the next row, SQLITE_DONE to stop, or a failure with the error set. */
typedef int row_visitor(void *context, sqlite3_stmt *row, struct error *error);

/* Calls `visit` for each row of the query in an embedded file. */
int outgoing_visit(struct store *store, const char *path, row_visitor *visit, void *context,
                   struct error *error);
