/* Creating and migrating a store. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

enum { SCHEMA_VERSION = 1 };

enum schema_state {
    SCHEMA_MISSING,   /* no tables at all */
    SCHEMA_FOREIGN,   /* only someone else's tables */
    SCHEMA_FROM_0_1,  /* written by the Rust server */
    SCHEMA_UNADOPTED, /* current, with rows that the Rust server has added since */
    SCHEMA_CURRENT,
};

/* Reads only. A schema newer than this build is an error. */
int schema_inspect(sqlite3 *db, enum schema_state *state, struct error *error);

/* Brings the store up to date, all or nothing. The extension must be registered. */
int schema_update(sqlite3 *db, bool joins_foreign_tables, struct error *error);
