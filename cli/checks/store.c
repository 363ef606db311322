/* Whether the store can be made, or is sound. A sound one is opened for the later checks. */
#include "doctor/checkup.h"
#include "host/files.h"
#include "store/schema.h"

#include <unistd.h>

enum { LOCK_PATIENCE_MS = 1000 };

/* An explained fault of the store ends with its fix. */
static void report_store_fault(struct checkup *checkup, const char *name, const struct store *store,
                               int code, struct error *error) {
    bool is_explained = code != SQLITE_MISMATCH &&
                        store_explain(store, checkup->workspace.place.store, code, error);
    char *semicolon = strrchr(error->message, ';');
    bool has_fix = semicolon && (is_explained || code == SQLITE_MISMATCH);
    if (has_fix) {
        *semicolon = '\0';
    }
    checkup_report(checkup, name, (code & 0xff) == SQLITE_BUSY ? CHECK_WARNING : CHECK_FAULT,
                   has_fix ? span_trim_start(span_of(semicolon + 1)).data
                           : "restore a backup, or move the file away",
                   "%s", error->message);
}

/* FTS5 checks itself through an insert, which changes nothing but needs the write lock. */
static void check_index(struct checkup *checkup, struct store *store) {
    struct error error;
    int code = store_execute(store,
                             "BEGIN IMMEDIATE; INSERT INTO reflections_fts (reflections_fts, rank)"
                             " VALUES ('integrity-check', 1)",
                             &error);
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    if ((code & 0xff) == SQLITE_CORRUPT) {
        checkup_report(checkup, "integrity", CHECK_FAULT,
                       "in the sqlite3 shell, INSERT INTO reflections_fts (reflections_fts) VALUES "
                       "('rebuild')",
                       "the search index does not match the lessons");
    } else if (code != SQLITE_OK) {
        report_store_fault(checkup, "integrity", store, code, &error);
    } else {
        checkup_report(checkup, "integrity", CHECK_OK, NULL,
                       "the file and its search index are sound");
    }
}

static int check_contents(struct checkup *checkup, struct store *store, struct error *error) {
    struct variables variables = {0};
    int code = script_run(store, "sql/hook/health.sql", &variables, error);
    struct span integrity = variables_text(&variables, "integrity_check");
    bool is_about_index = span_has(integrity, "FTS5");
    if (code == SQLITE_OK && !span_is(integrity, "ok") && !is_about_index) {
        code = error_set(error, SQLITE_CORRUPT, "%.*s", SPAN_FORMAT(integrity));
    }
    if (code == SQLITE_OK) {
        checkup_report(checkup, "store", CHECK_OK, NULL, "%s: %s", checkup->workspace.place.store,
                       variables_text(&variables, "contents").data);
        check_index(checkup, store);
    }
    variables_free(&variables);
    return code;
}

static void check_absent_store(struct checkup *checkup) {
    const char *path = checkup->workspace.place.store;
    const char *folder = path_parent(&checkup->arena, path);
    while (folder && !path_exists(folder) && strcmp(folder, "/") != 0) {
        folder = path_parent(&checkup->arena, folder);
    }
    const char *inside = path_join(&checkup->arena, folder, ".");
    if (inside && access(inside, W_OK) != 0) {
        checkup_report(checkup, "store", CHECK_FAULT,
                       "make that a writable folder, or set REFLECT_DB",
                       "%s cannot be created in %s", path, folder);
    } else {
        checkup_report(checkup, "store", CHECK_OK, NULL, "%s: the first write will create it",
                       path);
    }
}

static void check_store(struct checkup *checkup) {
    const char *path = checkup->workspace.place.store;
    if (!path_exists(path)) {
        check_absent_store(checkup);
        return;
    }
    struct store store;
    struct error error;
    enum schema_state state = SCHEMA_MISSING;
    bool is_usable = false;
    int code = store_open(&store, path, &error);
    store.patience_ms = LOCK_PATIENCE_MS;
    code = code == SQLITE_OK ? schema_inspect(store.db, &state, &error) : code;
    if (code == SQLITE_OK && state == SCHEMA_FOREIGN) {
        checkup_report(checkup, "store", CHECK_FAULT,
                       "name another file with REFLECT_DB or storage.path",
                       "%s is another program's database", path);
    } else if (code == SQLITE_OK && (state == SCHEMA_MISSING || state == SCHEMA_FROM_0_1)) {
        checkup_report(checkup, "store", CHECK_OK, NULL, "%s: %s", path,
                       state == SCHEMA_MISSING ? "empty"
                                               : "written by 0.1, and migrated on first use");
    } else if (code == SQLITE_OK) {
        code = check_contents(checkup, &store, &error);
        is_usable = code == SQLITE_OK && state == SCHEMA_CURRENT;
    }
    if (code != SQLITE_OK) {
        report_store_fault(checkup, "store", &store, code, &error);
    }
    store_close(&store);
    if (is_usable &&
        workspace_open(&checkup->workspace, ACCESS_READ, &checkup->store, &error) != SQLITE_OK) {
        checkup->store = NULL;
    }
}

const struct check store_check = {CHECK_STORE, check_store};
