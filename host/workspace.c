#include "host/workspace.h"

#include "host/files.h"
#include "recall/vectors.h"
#include "store/schema.h"

#include <sys/stat.h>

enum { SHORT_LOG_PAGES = 200 };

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
    return code;
}

int workspace_classifier(struct workspace *workspace, struct classifier **classifier,
                         struct error *error) {
    if (!workspace->classifier) {
        workspace->classifier = classifier_new(&workspace->config);
    }
    *classifier = workspace->classifier;
    return *classifier ? SQLITE_OK : error_no_memory(error);
}

static int connect_to(struct workspace *workspace, struct store *store, const char *path,
                      struct error *error) {
    if (store->db) {
        return SQLITE_OK;
    }
    int code = store_open(store, path, error);
    if (code != SQLITE_OK) {
        return code;
    }
    /* The session borrows the config: with an empty arena, it frees none of it. */
    config_free(&store->session->config);
    store->session->config = workspace->config;
    store->session->config.arena = (struct arena){0};
    store->session->is_at_home = workspace->place.store_is_in_project;
    if (workspace->patience_ms) {
        store->patience_ms = workspace->patience_ms;
    }
    return session_set_project(store->session, workspace->place.root, workspace->place.checkout,
                               error);
}

static int open_scratch(struct workspace *workspace, struct store **store, struct error *error) {
    *store = &workspace->scratch;
    int code = connect_to(workspace, *store, NULL, error);
    if (code == SQLITE_OK) {
        code = schema_update((*store)->db, false, error);
    }
    if (code != SQLITE_OK) {
        store_close(*store);
    }
    return code;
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

/* 0.1 gave no thought to git or to secrets. Those now redacted must not linger in old pages. */
static int update_schema(struct workspace *workspace, enum schema_state state,
                         struct error *error) {
    struct store *store = &workspace->file;
    struct error ignored;
    store_limit_work(store, 0);
    int code = store_execute(store, "PRAGMA secure_delete = ON", error);
    code = code == SQLITE_OK ? schema_update(store->db, false, error) : code;
    store_unlimit_work(store);
    if (code == SQLITE_OK && state == SCHEMA_FROM_0_1) {
        place_prepare_store(&workspace->place, &ignored);
    }
    if (code == SQLITE_OK && (state == SCHEMA_FROM_0_1 || state == SCHEMA_UNADOPTED)) {
        store_scrub(store, &ignored);
    }
    return code;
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
    store_limit_work(&workspace->file, 0);
    code = code == SQLITE_OK ? schema_inspect(workspace->file.db, state, error) : code;
    store_unlimit_work(&workspace->file);
    return code;
}

int workspace_open(struct workspace *workspace, enum access access, struct store **store,
                   struct error *error) {
    enum schema_state state = SCHEMA_MISSING;
    int code = SQLITE_OK;
    if (access != ACCESS_NONE) {
        code = open_file(workspace, access >= ACCESS_CREATE, &state, error);
    }
    if (code == SQLITE_OK && state == SCHEMA_MISSING && access < ACCESS_CREATE) {
        return open_scratch(workspace, store, error);
    }
    *store = &workspace->file;
    if (code == SQLITE_OK && state != SCHEMA_CURRENT) {
        code = update_schema(workspace, state, error);
        if (state == SCHEMA_UNADOPTED && access == ACCESS_READ) {
            return SQLITE_OK; /* such rows can be read as they are */
        }
    }
    if (code != SQLITE_OK) {
        store_explain(&workspace->file, workspace->place.store, code, error);
        close_file(workspace, code);
    }
    return code;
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
    bool is_new = access == ACCESS_LIGHT && !path_exists(workspace->place.store);
    struct store *store = NULL;
    int code = workspace_open(workspace, access, &store, error);
    if (code != SQLITE_OK || store == &workspace->scratch) {
        return code == SQLITE_OK ? store_transact(store, access, work, context, error) : code;
    }
    size_cache(workspace, "PRAGMA cache_size = 16");
    code = store_transact(store, access, work, context, error);
    size_cache(workspace, "PRAGMA cache_size = -2000");
    /* The last connection to close copies the log into the file, and waits for the disk twice. */
    if (access == ACCESS_LIGHT) {
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                          !is_new && store->log_pages < SHORT_LOG_PAGES, NULL);
    }
    store_trim_log(store);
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

static int call_old_script(struct store *store, void *context, struct error *error) {
    const struct script_call *call = context;
    return script_run(store, call->path, call->variables, error);
}

int workspace_run(struct workspace *workspace, enum access access, const char *script,
                  struct variables *variables, struct error *error) {
    struct script_call call = {script, variables, NULL};
    return workspace_transact(workspace, access, call_old_script, &call, error);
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
    struct arena arena = {0};
    struct search search = {store->session, &store->statements, &arena, &ignored};
    int patience_ms = store->patience_ms;
    int done = 0;
    store->patience_ms = 0;
    int code = store_execute(store, "PRAGMA synchronous = NORMAL", &ignored);
    if (code == SQLITE_OK) {
        store_limit_work(store, 0);
        code = vectors_backfill(&search, &workspace->backfilled_through, 1, &done);
        store_unlimit_work(store);
    }
    store->patience_ms = patience_ms;
    store_trim_log(store);
    arena_free(&arena);
    return done > 0 || code == SQLITE_BUSY;
}

void workspace_free(struct workspace *workspace) {
    store_close(&workspace->file);
    store_close(&workspace->scratch);
    classifier_free(workspace->classifier);
    config_free(&workspace->config);
    place_free(&workspace->place);
    *workspace = (struct workspace){0};
}
