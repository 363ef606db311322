/* What a database is to reflect, as reflect_store_state() names it. */
#pragma once

enum schema_state {
    SCHEMA_MISSING,    /* no tables at all */
    SCHEMA_FOREIGN,    /* only someone else's tables */
    SCHEMA_FROM_0_1,   /* written by the Rust server */
    SCHEMA_OLD_TABLES, /* of an earlier version */
    SCHEMA_OLD_LOGIC,  /* current tables, with the views and triggers of an earlier release */
    SCHEMA_UNADOPTED,  /* current, with rows that the Rust server has added since */
    SCHEMA_CURRENT,
};

static inline const char *schema_state_name(enum schema_state state) {
    static const char *const names[] = {"empty",     "foreign",   "0.1",    "old tables",
                                        "old logic", "unadopted", "current"};
    return names[state];
}
