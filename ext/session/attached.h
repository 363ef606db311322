/* The functions that prepare a write look things up in the main database, so the views of an
 * attached store must not call them. */
#pragma once

#include "base/error.h"

/* Fails when a statement that is now running writes to an attached database. */
int refuse_attached_write(sqlite3 *db, struct error *error);
