/* The entry point: registers every file of ext/bindings on a connection. */
#include "session/binding.h"

#include "reflect.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3040000 };

#define ENTRY(name) extern const struct bindings name##_bindings;
#include "bindings.inc"
#undef ENTRY

static const struct bindings *const all_bindings[] = {
#define ENTRY(name) &name##_bindings,
#include "bindings.inc"
#undef ENTRY
};

static int register_bindings(struct session *session, const struct bindings *bindings,
                             struct error *error) {
    for (const struct sql_function *row = bindings->functions; row && row->name; row++) {
        int code = sql_register_function(session, row);
        if (code != SQLITE_OK) {
            return error_set(error, code, "cannot add %s: %s", row->name, sqlite3_errstr(code));
        }
    }
    for (const struct sql_table *row = bindings->tables; row && row->name; row++) {
        int code = sql_register_table(session, row);
        if (code != SQLITE_OK) {
            return error_set(error, code, "cannot add %s: %s", row->name, sqlite3_errstr(code));
        }
    }
    return SQLITE_OK;
}

int session_attach(sqlite3 *db, struct error *error) {
    if (sqlite3_libversion_number() < OLDEST_SQLITE) {
        return error_set(error, SQLITE_ERROR, "reflect needs SQLite 3.40 or newer, not %s",
                         sqlite3_libversion());
    }
    struct session *session = sqlite3_malloc(sizeof *session);
    if (!session) {
        return error_no_memory(error);
    }
    *session = (struct session){.db = db, .references = 1};
    int code = config_init(&session->config, error);
    for (size_t i = 0; i < COUNT_OF(all_bindings) && code == SQLITE_OK; i++) {
        code = register_bindings(session, all_bindings[i], error);
    }
    session_release(session);
    return code;
}

__attribute__((visibility("default"))) int sqlite3_reflect_init(sqlite3 *db, char **message,
                                                                const sqlite3_api_routines *api) {
    SQLITE_EXTENSION_INIT2(api)
    struct error error;
    int code = session_attach(db, &error);
    if (code != SQLITE_OK && message) {
        *message = sqlite3_mprintf("%s", error.message);
    }
    return code;
}

#ifndef SQLITE_CORE
/* SQLite tries this name before the one that it makes from the file's, so the file may have any. */
int sqlite3_extension_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

__attribute__((visibility("default"))) int sqlite3_extension_init(sqlite3 *db, char **message,
                                                                  const sqlite3_api_routines *api) {
    return sqlite3_reflect_init(db, message, api);
}
#endif
