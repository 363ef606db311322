/* A copy of the store beside it. It gets its name only when the change that called for it is ready,
 * so that attempts which fail or are killed do not pile up copies.
 *
 * The caller holds the write lock. `copy` holds the copy's path, and stays empty for a database in
 * memory, which needs none. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Copies what is committed to FILE.partial. */
int backup_start(sqlite3 *db, struct buffer *copy, struct error *error);

/* Renames it to FILE.LABEL, or to FILE.LABEL.2 and so on when that exists. */
int backup_keep(sqlite3 *db, const char *label, struct buffer *copy, struct error *error);

void backup_discard(const struct buffer *copy);
