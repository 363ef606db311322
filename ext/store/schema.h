/* Creating and migrating a store.
 *
 * Tables and indexes change only through sql/migrations/N, which takes a store to version N. Views
 * and triggers, the store's logic, come from sql/schema. They are made anew when they differ from
 * this build's, unless a later release wrote them. So a release may change the logic alone only in
 * ways that the earlier releases of its version can run; anything else needs a new version. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

enum { SCHEMA_VERSION = 2, SCHEMA_APPLICATION_ID = 0x52464c54 /* "RFLT" */ };

enum schema_state {
    SCHEMA_MISSING,    /* no tables at all */
    SCHEMA_FOREIGN,    /* only someone else's tables */
    SCHEMA_FROM_0_1,   /* written by the Rust server */
    SCHEMA_OLD_TABLES, /* of an earlier version */
    SCHEMA_OLD_LOGIC,  /* current tables, with the views and triggers of an earlier release */
    SCHEMA_UNADOPTED,  /* current, with rows that the Rust server has added since */
    SCHEMA_CURRENT,
};

/* Reads only. A schema newer than this build is an error. */
int schema_inspect(sqlite3 *db, enum schema_state *state, struct error *error);

/* Brings the store up to date, all or nothing. The extension must be registered. */
int schema_update(sqlite3 *db, bool joins_foreign_tables, struct error *error);
