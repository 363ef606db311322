/* Whether the store can be made, or is sound. A sound one is opened for the later checks. */
#include "doctor/checkup.h"
#include "host/files.h"
#include "host/spare.h"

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
static int verify_index(void *db, struct error *error) {
    int code = sql_execute(
        db, "INSERT INTO reflections_fts (reflections_fts, rank) VALUES ('integrity-check', 1)",
        error);
    return code == SQLITE_OK ? SQLITE_DONE : code; /* so that nothing is committed */
}

static void check_index(struct checkup *checkup, struct store *store) {
    struct error error;
    int code = sql_transact(store->db, true, verify_index, store->db, &error);
    if ((code & 0xff) == SQLITE_CORRUPT) {
        checkup_report(checkup, "integrity", CHECK_FAULT,
                       "in the sqlite3 shell, INSERT INTO reflections_fts (reflections_fts) VALUES "
                       "('rebuild')",
                       "the search index does not match the lessons");
    } else if (code != SQLITE_DONE) {
        report_store_fault(checkup, "integrity", store, code, &error);
    } else {
        checkup_report(checkup, "integrity", CHECK_OK, NULL,
                       "the file and its search index are sound");
    }
}

static int read_health(void *context, sqlite3_stmt *row, struct error *error) {
    struct checkup *checkup = context;
    struct span text = statement_text(row, 0);
    if (!span_is(span_of(sqlite3_column_name(row, 0)), "integrity_check")) {
        checkup_report(checkup, "store", CHECK_OK, NULL, "%s: %.*s", checkup->workspace.place.store,
                       SPAN_FORMAT(text));
    } else if (!span_is(text, "ok") && !span_has(text, "FTS5")) {
        return error_set(error, SQLITE_CORRUPT, "%.*s", SPAN_FORMAT(text));
    }
    return SQLITE_OK;
}

static int check_contents(struct checkup *checkup, struct store *store, struct error *error) {
    store_limit_work(store, 0);
    int code = script_visit(store, "sql/store/health.sql", NULL, read_health, checkup, error);
    if (code == SQLITE_OK) {
        check_index(checkup, store);
    }
    return code;
}

static int report_intruders(void *context, sqlite3_stmt *row, struct error *error) {
    (void)error;
    checkup_report(context, "triggers", CHECK_FAULT,
                   "drop it; a trigger of your own can go on a table, such as run_log",
                   "%.*s is not reflect's, and could see text before it is redacted",
                   SPAN_FORMAT(statement_text(row, 0)));
    return SQLITE_OK;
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
    static const char *const descriptions[] = {
        [SCHEMA_MISSING] = "empty",
        [SCHEMA_FROM_0_1] = "written by 0.1, and migrated on first use",
        [SCHEMA_OLD_TABLES] = "written by an earlier release, and migrated on first use",
    };
    const char *path = checkup->workspace.place.store;
    if (spare_is_needed(&checkup->workspace.place)) {
        checkup_report(checkup, "store", CHECK_WARNING, "run `reflect list`, which restores it",
                       "%s was deleted, as by git clean, but has a spare: %s", path,
                       spare_path(&checkup->arena, &checkup->workspace.place));
        return;
    }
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
    code = code == SQLITE_OK ? store_inspect(&store, &state, &error) : code;
    if (code == SQLITE_OK && state == SCHEMA_FOREIGN) {
        checkup_report(checkup, "store", CHECK_FAULT,
                       "name another file with REFLECT_DB or storage.path",
                       "%s is another program's database", path);
    } else if (code == SQLITE_OK && state <= SCHEMA_OLD_TABLES) {
        checkup_report(checkup, "store", CHECK_OK, NULL, "%s: %s", path, descriptions[state]);
    } else if (code == SQLITE_OK) {
        code = check_contents(checkup, &store, &error);
        if (code == SQLITE_OK && state != SCHEMA_OLD_LOGIC) {
            code = script_visit(&store, "sql/store/intruders.sql", NULL, report_intruders, checkup,
                                &error);
        }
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
