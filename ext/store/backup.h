#pragma once

#include "base/error.h"

/* Copies what is committed to FILE.LABEL, or FILE.LABEL.2 and so on when that exists. The caller
 * holds the write lock. A database in memory needs no copy. */
int backup_beside(sqlite3 *db, const char *label, struct error *error);
