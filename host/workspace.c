#include "host/workspace.h"

#include "host/files.h"
#include "host/process.h"
#include "host/spare.h"
#include "parse/parse.h"

#include <sys/stat.h>
#include <sys/wait.h>

enum { SHORT_LOG_PAGES = 200, MIGRATION_PATIENCE_MS = 600 };

static uint64_t stamp_of(const struct place *place) {
    const char *paths[] = {place->user_config, place->project_config, place->store, place->checkout,
                           place->root};
    enum { CONFIG_FILES = 2 };
    uint64_t stamp = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct stat status = {0};
        if (i < CONFIG_FILES && paths[i]) {
            (void)stat(paths[i], &status);
        }
#ifdef __APPLE__
        struct timespec changed = status.st_ctimespec;
#else
        struct timespec changed = status.st_ctim;
#endif
        uint64_t facts[] = {stamp, span_hash(span_of(paths[i])), (uint64_t)status.st_size,
                            (uint64_t)changed.tv_sec, (uint64_t)changed.tv_nsec};
        stamp = span_hash((struct span){(const char *)facts, sizeof facts});
    }
    return stamp;
}

/* `code` is the fault that calls for it, or SQLITE_OK. */
static void close_file(struct workspace *workspace, int code) {
    if (code == SQLITE_OK || code == SQLITE_INTERRUPT) { /* which may have filled the log */
        store_close(&workspace->file);
    } else {
        store_abandon(&workspace->file);
    }
    workspace->backfilled_through = 0;
}

static int restore_store(struct workspace *workspace, struct error *error) {
    struct config *config = &workspace->config;
    close_file(workspace, SQLITE_OK);
    int code = spare_restore(&workspace->place, error);
    const char *spare = spare_path(&workspace->place.arena, &workspace->place);
    if (code == SQLITE_OK && spare) {
        place_warn(config, arena_printf(&config->arena,
                                        "the store had been deleted, as by git clean, and was "
                                        "restored from %s. To start afresh, delete that file too",
                                        spare));
        workspace->stamp = 0; /* so that the next load drops the warning */
    }
    return code;
}

int workspace_load(struct workspace *workspace, const char *directory, struct error *error) {
    struct workspace loaded = {.patience_ms = workspace->patience_ms};
    int code = config_init(&loaded.config, error);
    if (code == SQLITE_OK) {
        code = place_find(&loaded.place, directory, error);
    }
    if (code == SQLITE_OK) {
        code = place_configure(&loaded.place, &loaded.config, error);
    }
    loaded.stamp = code == SQLITE_OK ? stamp_of(&loaded.place) : 0;
    if (code == SQLITE_OK && loaded.stamp != workspace->stamp) {
        workspace_free(workspace);
        *workspace = loaded;
    } else {
        workspace_free(&loaded);
    }
    workspace->tracking = TRACKING_UNKNOWN;
    return code == SQLITE_OK && spare_is_needed(&workspace->place) ? restore_store(workspace, error)
                                                                   : code;
}

int workspace_choose_personal(struct workspace *workspace, struct error *error) {
    struct place *place = &workspace->place;
    if (!place->personal_store) {
        return error_set(error, SQLITE_CANTOPEN,
                         "there is no home folder to keep personal lessons in: set XDG_DATA_HOME");
    }
    close_file(workspace, SQLITE_OK);
    store_close(&workspace->scratch);
    place->store = place->personal_store;
    place->store_is_in_project = place->store_is_steered_outside = false;
    workspace->tracking = TRACKING_UNKNOWN;
    workspace->stamp = 0; /* so that the next load goes back to the project's */
    return SQLITE_OK;
}

bool workspace_store_is_tracked(struct workspace *workspace) {
    if (workspace->tracking == TRACKING_UNKNOWN) {
        workspace->tracking = place_store_is_tracked(&workspace->place) ? TRACKED : UNTRACKED;
    }
    return workspace->tracking == TRACKED;
}

int workspace_classifier(struct workspace *workspace, struct classifier **classifier,
                         struct error *error) {
    if (!workspace->classifier) {
        workspace->classifier = classifier_new(&workspace->config);
    }
    *classifier = workspace->classifier;
    return *classifier ? SQLITE_OK : error_no_memory(error);
}

static int introduce(const struct workspace *workspace, struct store *store, struct error *error) {
    const struct place *place = &workspace->place;
    sqlite3_stmt *statement = NULL;
    int code = statements_get(&store->statements,
                              "SELECT reflect_borrow_config(?1, ?2), reflect_use_project(?3, ?4),"
                              " reflect_use_personal(?5)",
                              &statement, error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_int(statement, 1, place->store_is_in_project);
    sqlite3_bind_pointer(statement, 2, (void *)&workspace->config, "reflect_config", NULL);
    if (!span_same(span_of(place->store), span_of(place->personal_store))) {
        sqlite3_bind_text(statement, 3, place->root, -1, SQLITE_STATIC);
        sqlite3_bind_text(statement, 4, place->checkout, -1, SQLITE_STATIC);
        sqlite3_bind_text(statement, 5, place->personal_store, -1, SQLITE_STATIC);
    }
    return statement_finish(statement, sqlite3_step(statement), error);
}

static int connect_to(struct workspace *workspace, struct store *store, const char *path,
                      struct error *error) {
    if (store->db) {
        return SQLITE_OK;
    }
    int code = store_open(store, path, error);
    if (workspace->patience_ms) {
        store->patience_ms = workspace->patience_ms;
    }
    return code == SQLITE_OK ? introduce(workspace, store, error) : code;
}

static int initialize(struct store *store, struct error *error) {
    store_limit_work(store, 0);
    int code = store_execute(store, "SELECT reflect_init()", error);
    store_unlimit_work(store);
    return code;
}

/* An empty store in memory, or a migrated copy of `original`. */
static int open_scratch(struct workspace *workspace, sqlite3 *original, struct store **store,
                        struct error *error) {
    *store = &workspace->scratch;
    if (original || workspace->scratch_is_copy) {
        store_close(*store);
    }
    workspace->scratch_is_copy = original != NULL;
    int code = connect_to(workspace, *store, NULL, error);
    if (code == SQLITE_OK && original) {
        sqlite3_backup *copy = sqlite3_backup_init((*store)->db, "main", original, "main");
        code = copy ? sqlite3_backup_step(copy, -1) : SQLITE_NOMEM;
        sqlite3_backup_finish(copy);
        code = code == SQLITE_DONE ? SQLITE_OK : error_set(error, code, "%s", sqlite3_errstr(code));
    }
    code = code == SQLITE_OK ? initialize(*store, error) : code;
    if (code != SQLITE_OK) {
        store_close(*store);
    }
    return code;
}

/* 0.1 gave no thought to git or to secrets. Those now redacted must not linger in old pages. */
static int migrate_here(struct workspace *workspace, enum schema_state state, struct error *error) {
    struct store *store = &workspace->file;
    struct error ignored;
    if (state == SCHEMA_FROM_0_1 && !store->is_read_only) {
        place_prepare_store(&workspace->place, &ignored);
    }
    int code = store_execute(store, "PRAGMA secure_delete = ON", error);
    code = code == SQLITE_OK ? initialize(store, error) : code;
    if (code == SQLITE_OK && (state == SCHEMA_FROM_0_1 || state == SCHEMA_UNADOPTED)) {
        store_scrub(store, &ignored);
    }
    if (code == SQLITE_OK) {
        workspace_after_commit(workspace, ACCESS_UPDATE);
    }
    return code;
}

/* Any command migrates the store that it opens. A small one is ready in time for this caller. */
static int migrate_in_background(struct workspace *workspace, struct error *error) {
    const char *words[] = {own_program(&workspace->place.arena), "sql", "", NULL};
    struct process_plan plan = {.words = words,
                                .directory = workspace->place.start,
                                .input = PROCESS_NOTHING,
                                .output = PROCESS_NOTHING,
                                .errors = PROCESS_NOTHING,
                                .standing = PROCESS_OWN_SESSION};
    pid_t child = 0;
    int status = 0;
    bool is_started = words[0] && process_start(&plan, &child) == 0;
    int64_t deadline = monotonic_milliseconds() + MIGRATION_PATIENCE_MS;
    while (is_started && waitpid(child, &status, WNOHANG) == 0) {
        if (monotonic_milliseconds() > deadline) {
            return error_set(error, SQLITE_BUSY, "it is being migrated");
        }
        sqlite3_sleep(1);
    }
    return is_started && status == 0
               ? SQLITE_OK
               : error_set(error, SQLITE_MISMATCH,
                           "its migration failed, and 'reflect stats' says why");
}

/* Leaves `*state` at SCHEMA_MISSING when there is no file and none may be made. */
static int open_file(struct workspace *workspace, bool may_create, enum schema_state *state,
                     struct error *error) {
    const char *path = workspace->place.store;
    if (workspace->file.db && store_is_stale(&workspace->file)) {
        close_file(workspace, SQLITE_READONLY);
    }
    int code = SQLITE_OK;
    if (!workspace->file.db && !path_exists(path)) {
        if (!may_create) {
            return SQLITE_OK;
        }
        code = place_prepare_store(&workspace->place, error);
        code = code == SQLITE_OK ? store_create_file(path, error) : code;
    }
    code = code == SQLITE_OK ? connect_to(workspace, &workspace->file, path, error) : code;
    code = code == SQLITE_OK ? store_check_header(&workspace->file, error) : code;
    return code == SQLITE_OK ? store_inspect(&workspace->file, state, error) : code;
}

static int update_schema(struct workspace *workspace, enum access access, enum schema_state state,
                         struct store **store, struct error *error) {
    bool is_read_only = workspace->file.is_read_only;
    if (state == SCHEMA_OLD_TABLES && access == ACCESS_READ && is_read_only) {
        return open_scratch(workspace, workspace->file.db, store, error);
    }
    bool may_take_long = state >= SCHEMA_FROM_0_1 && state != SCHEMA_OLD_LOGIC && !is_read_only;
    int code = workspace->migrates_in_background && may_take_long
                   ? migrate_in_background(workspace, error)
                   : migrate_here(workspace, state, error);
    return state >= SCHEMA_OLD_LOGIC && access == ACCESS_READ ? SQLITE_OK /* readable as it is */
                                                              : code;
}

int workspace_open(struct workspace *workspace, enum access access, struct store **store,
                   struct error *error) {
    enum schema_state state = SCHEMA_MISSING;
    int code = SQLITE_OK;
    if (access != ACCESS_NONE) {
        code = open_file(workspace, access >= ACCESS_CREATE, &state, error);
    }
    if (code == SQLITE_OK && state == SCHEMA_MISSING && access < ACCESS_CREATE) {
        return open_scratch(workspace, NULL, store, error);
    }
    *store = &workspace->file;
    if (code == SQLITE_OK && state != SCHEMA_CURRENT) {
        code = update_schema(workspace, access, state, store, error);
    }
    if (code != SQLITE_OK) {
        store_explain(&workspace->file, workspace->place.store, code, error);
        close_file(workspace, code);
    }
    return code;
}

/* Git sees only the file: it would take a store with a log for unchanged, and put another under
 * that log. The spare has no log either. */
void workspace_after_commit(struct workspace *workspace, enum access access) {
    struct store *store = &workspace->file;
    struct error ignored; /* the commit stands, and closing tries again */
    if (workspace_store_is_tracked(workspace)) {
        store_empty_log(store, &ignored);
    } else if (spare_link(&workspace->place) && access != ACCESS_TOUCH &&
               access != ACCESS_UNSYNCED) {
        store_flush_log(store);
    }
    place_note_main_worktree(&workspace->place);
    store_trim_log(store);
}

int workspace_check(struct workspace *workspace, int code, struct error *error) {
    if (store_explain(&workspace->file, workspace->place.store, code, error) &&
        (code & 0xff) != SQLITE_BUSY) {
        close_file(workspace, code);
    }
    return code;
}

/* Only speed depends on it, so a failure is passed over. */
static void size_cache(const struct workspace *workspace, const char *pragma) {
    if (workspace->saves_memory) {
        sqlite3_exec(workspace->file.db, pragma, NULL, NULL, NULL);
    }
}

int workspace_transact(struct workspace *workspace, enum access access, store_work *work,
                       void *context, struct error *error) {
    bool is_new = access == ACCESS_UNSYNCED && !path_exists(workspace->place.store);
    struct store *store = NULL;
    int code = workspace_open(workspace, access, &store, error);
    if (code != SQLITE_OK || store == &workspace->scratch) {
        return code == SQLITE_OK ? store_transact(store, access, work, context, error) : code;
    }
    size_cache(workspace, "PRAGMA cache_size = 16");
    code = store_transact(store, access, work, context, error);
    size_cache(workspace, "PRAGMA cache_size = -2000");
    /* The last connection to close copies the log into the file, and waits for the disk twice. */
    if (access == ACCESS_UNSYNCED) {
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                          !is_new && store->log_pages < SHORT_LOG_PAGES &&
                              !workspace_store_is_tracked(workspace),
                          NULL);
    }
    if (access > ACCESS_READ) {
        workspace_after_commit(workspace, access);
    }
    return workspace_check(workspace, code, error);
}

struct script_call {
    const char *path;
    struct variables *variables;
    struct span *result;
};

static int call_script(struct store *store, void *context, struct error *error) {
    const struct script_call *call = context;
    return script_result(store, call->path, call->variables, call->result, error);
}

int workspace_script(struct workspace *workspace, enum access access, const char *path,
                     struct variables *variables, struct span *result, struct error *error) {
    struct script_call call = {path, variables, result};
    int code = workspace_transact(workspace, access, call_script, &call, error);
    if (code != SQLITE_OK && result) {
        *result = (struct span){0};
    }
    return code;
}

int workspace_scrub(struct workspace *workspace, struct variables *variables, struct error *error) {
    struct span forgotten = {0};
    int code = workspace_script(workspace, ACCESS_READ, "sql/commands/was_forgotten.sql", variables,
                                &forgotten, error);
    return forgotten.data ? workspace_check(workspace, store_scrub(&workspace->file, error), error)
                          : code;
}

bool workspace_backfill(struct workspace *workspace) {
    struct error ignored; /* a recall reports a missing model, and other calls a faulty store */
    enum schema_state state = SCHEMA_MISSING;
    if (!workspace->config.is_semantic ||
        workspace_check(workspace, open_file(workspace, false, &state, &ignored), &ignored) ||
        state != SCHEMA_CURRENT) {
        return false;
    }
    struct store *store = &workspace->file;
    char sql[128];
    sqlite3_snprintf(sizeof sql, sql, "SELECT reflect_backfill_after(%lld)",
                     (long long)workspace->backfilled_through);
    int patience_ms = store->patience_ms;
    int64_t through = 0;
    store->patience_ms = 0;
    int code = store_execute(store, "PRAGMA synchronous = NORMAL", &ignored);
    if (code == SQLITE_OK) {
        store_limit_work(store, 0);
        code = sql_read_numbers(store->db, sql, &through, 1, &ignored);
        store_unlimit_work(store);
    }
    store->patience_ms = patience_ms;
    workspace_after_commit(workspace, ACCESS_TOUCH);
    if (code != SQLITE_OK || through == workspace->backfilled_through) {
        return code == SQLITE_BUSY;
    }
    workspace->backfilled_through = through;
    return true;
}

void workspace_close_if_tracked(struct workspace *workspace) {
    if (workspace->file.db && workspace_store_is_tracked(workspace)) {
        store_close(&workspace->file);
    }
}

void workspace_free(struct workspace *workspace) {
    store_close(&workspace->file);
    store_close(&workspace->scratch);
    classifier_free(workspace->classifier);
    config_free(&workspace->config);
    place_free(&workspace->place);
    *workspace = (struct workspace){0};
}
