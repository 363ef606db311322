#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Copies what is committed to FILE.LABEL, or FILE.LABEL.2 and so on when that exists, and gives the
 * name. The caller holds the write lock. A database in memory needs no copy, and leaves `name`
 * empty, as does a failure. */
int backup_beside(sqlite3 *db, const char *label, struct buffer *name, struct error *error);

/* Removes the copy that backup_beside just made, if it made one. */
void backup_discard(const struct buffer *name);
