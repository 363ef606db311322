/* SQLite before 3.51.3 can lose commits when one overlaps a checkpoint that does not hold the write
 * lock (the WAL-reset bug). So automatic checkpoints are off, and ours either hold that lock or
 * copy nothing. The one at the last close has the file to itself. */
#include "host/store.h"

#include "base/embedded.h"
#include "host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LONG_LOG_PAGES = 1000, TRIM_PATIENCE_MS = 20 };

void store_tune_library(void) {
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

int64_t monotonic_milliseconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Short random naps: SQLite's own growing ones starve a writer that has waited long. */
static int wait_for_lock(void *context, int attempts) {
    struct store *store = context;
    if (attempts == 0) {
        store->waiting_since_ms = monotonic_milliseconds();
    }
    if (monotonic_milliseconds() - store->waiting_since_ms >= store->patience_ms) {
        if (store->is_checkpointing) {
            sqlite3_interrupt(store->db); /* or it would go on without the write lock */
        }
        return false;
    }
    unsigned char random = 0;
    sqlite3_randomness(1, &random);
    nanosleep(&(struct timespec){.tv_nsec = 200000 + random * 12000L}, NULL);
    return true;
}

/* Having this hook is what turns automatic checkpoints off. */
static int note_log_size(void *context, sqlite3 *db, const char *name, int pages) {
    (void)db, (void)name;
    ((struct store *)context)->log_pages = pages;
    return SQLITE_OK;
}

/* In a read-only folder SQLite cannot make the side files that it reads a WAL store through.
 * Where there is no log, the file alone is the whole store. */
static void add_uri(struct buffer *uri, const char *path) {
    struct arena arena = {0};
    const char *folder = path_parent(&arena, path);
    buffer_printf(uri, "%s-wal", path);
    bool is_frozen = folder && access(folder, W_OK) != 0 && !path_exists(buffer_text(uri));
    arena_free(&arena);

    buffer_truncate(uri, 0);
    buffer_add_text(uri, "file://");
    for (const char *c = path; *c; c++) {
        if (strchr("%?#", *c)) {
            buffer_printf(uri, "%%%02X", *c);
        } else {
            buffer_add_char(uri, *c);
        }
    }
    buffer_add_text(uri, is_frozen ? "?immutable=1&mode=ro" : "");
}

int store_open(struct store *store, const char *path, struct error *error) {
    *store = (struct store){.patience_ms = STORE_PATIENCE_MS};
    struct buffer uri = {0};
    if (path) {
        add_uri(&uri, path);
    }
    int code = uri.failed ? SQLITE_NOMEM
                          : sqlite3_open_v2(path ? uri.data : ":memory:", &store->db,
                                            SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL);
    buffer_free(&uri);
    if (code != SQLITE_OK) {
        return error_from_db(error, code, store->db);
    }
    store->statements.db = store->db;
    sqlite3_busy_handler(store->db, wait_for_lock, store);
    sqlite3_wal_hook(store->db, note_log_size, store);

    /* The file may have come with a cloned repository. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    /* Before 3.44 a trigger cannot reach FTS5 without this. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA,
                      sqlite3_libversion_number() < 3044000, NULL);
    return session_attach(store->db, &store->session, error);
}

void store_close(struct store *store) {
    statements_free(&store->statements);
    sqlite3_close(store->db);
    *store = (struct store){0};
}

int store_create_file(const char *path, struct error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        (void)close(file);
    } else if (errno != EEXIST) {
        return error_set(error, SQLITE_ERROR, "cannot create the store %s: %s", path,
                         strerror(errno));
    }
    return SQLITE_OK;
}

bool store_has_moved(const struct store *store) {
    int has_moved = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved;
}

int store_execute(struct store *store, const char *sql, struct error *error) {
    int code = sqlite3_exec(store->db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK ? code : error_from_db(error, code, store->db);
}

int store_begin(struct store *store, bool is_durable, struct error *error) {
    return store_execute(store,
                         is_durable ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
                                    : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
                         error);
}

int store_end(struct store *store, int code, struct error *error) {
    if (code == SQLITE_OK) {
        code = store_execute(store, "COMMIT", error);
    }
    if (!sqlite3_get_autocommit(store->db)) {
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    }
    return code;
}

static int checkpoint(struct store *store, int mode, int patience_ms) {
    int usual_patience = store->patience_ms;
    store->patience_ms = patience_ms;
    store->is_checkpointing = true;
    int code = sqlite3_wal_checkpoint_v2(store->db, "main", mode, NULL, NULL);
    store->is_checkpointing = false;
    store->patience_ms = usual_patience;
    store->log_pages = 0;
    return code == SQLITE_INTERRUPT ? SQLITE_BUSY : code;
}

void store_trim_log(struct store *store) {
    if (store->log_pages >= LONG_LOG_PAGES) {
        /* After a failure, the next commit tries again. */
        checkpoint(store, SQLITE_CHECKPOINT_RESTART, TRIM_PATIENCE_MS);
    }
}

int store_scrub(struct store *store, struct error *error) {
    int code = store_execute(store, embedded_text("sql/scrub.sql"), error);
    if (code != SQLITE_OK) {
        return code;
    }
    /* Another connection's checkpoint gives BUSY at once, without the busy handler. */
    int64_t deadline = monotonic_milliseconds() + store->patience_ms;
    while ((code = checkpoint(store, SQLITE_CHECKPOINT_TRUNCATE, store->patience_ms)) ==
               SQLITE_BUSY &&
           monotonic_milliseconds() < deadline) {
        sqlite3_sleep(2);
    }
    return code == SQLITE_OK ? code : error_set(error, code, "%s", sqlite3_errstr(code));
}

bool store_explain(const struct store *store, const char *path, int code, struct error *error) {
    static const struct {
        int code;
        const char *cause;
        const char *fix;
    } faults[] = {
        {SQLITE_BUSY, "is locked by another process", "try again when that has finished"},
        {SQLITE_FULL, "cannot grow, as the disk is full", "free some space and try again"},
        {SQLITE_READONLY, "is read-only", "make it and its folder writable, or set REFLECT_DB"},
        {SQLITE_NOTADB, "is not a database", "move the file away, or set REFLECT_DB"},
        {SQLITE_CORRUPT, "is damaged", "restore a backup, or try the sqlite3 shell's .recover"},
        {SQLITE_CANTOPEN, "cannot be opened", "check its path and permissions"},
        {SQLITE_IOERR, "cannot be read or written", "check whether the disk is full or failing"},
        {SQLITE_MISMATCH, "cannot be used", "it was left as it is"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (faults[i].code == (code & 0xff)) {
            bool has_errno = faults[i].code == SQLITE_IOERR || faults[i].code == SQLITE_CANTOPEN;
            int number = has_errno && store->db ? sqlite3_system_errno(store->db) : 0;
            error_set(error, code, "the store %s %s (%s%s%s); %s", path, faults[i].cause,
                      error->message, number ? ": " : "", number ? strerror(number) : "",
                      faults[i].fix);
            return true;
        }
    }
    return false;
}
