/* Creating and migrating a store.
 *
 * Tables and indexes change only through sql/migrations/N, which takes a store to version N. Views
 * and triggers, the store's logic, come from sql/schema. They are made anew when they differ from
 * this build's, unless a later release wrote them. So a release may change the logic alone only in
 * ways that the earlier releases of its version can run; anything else needs a new version. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/store_state.h"

#include <stdbool.h>

enum { SCHEMA_VERSION = 2, SCHEMA_APPLICATION_ID = 0x52464c54 /* "RFLT" */ };

/* Reads only. A schema newer than this build is an error. */
int schema_inspect(sqlite3 *db, enum schema_state *state, struct error *error);

/* Brings the store up to date, all or nothing. The extension must be registered. */
int schema_update(sqlite3 *db, bool joins_foreign_tables, struct error *error);

/* Appends the names of the triggers on reflect's views that are not this build's, and of the tables
 * that have taken a view's place. Those would see text before it is redacted. */
int schema_find_intruders(sqlite3 *db, struct buffer *names, struct error *error);
