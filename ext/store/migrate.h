/* The steps that take a store's tables, views and triggers to those of this build. */
#pragma once

#include "store/schema.h"

/* This release, as the column reflect_schema.logic_release counts it. */
int migrate_release_number(void);

/* The caller holds the write lock, and rolls back after a failure. The user's own tables, indexes,
 * views and triggers are kept. */
int migrate(sqlite3 *db, enum schema_state state, struct error *error);
