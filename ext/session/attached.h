/* Table functions look things up in the main database, so the triggers of an attached store must
 * not call them. */
#pragma once

#include "base/error.h"

/* Fails when a statement that is now running writes to an attached database and has triggers. */
int refuse_attached_write(sqlite3 *db, struct error *error);
