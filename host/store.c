/* SQLite before 3.51.3 can lose commits when one overlaps a checkpoint that does not hold the write
 * lock (the WAL-reset bug). So automatic checkpoints are off, and ours either hold that lock or
 * copy nothing. The one at the last close has the file to itself. */
#include "host/store.h"

#include "base/embedded.h"
#include "host/files.h"
#include "reflect.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LONG_LOG_PAGES = 1000,
    HUGE_LOG_PAGES = 2 * LONG_LOG_PAGES,
    TRIM_PATIENCE_MS = 20,
    LONGEST_VALUE = 256 * 1024 * 1024,
    LEAST_WORK_MS = 4000,
    BYTES_PER_WORK_MS = 500,
    STEPS_BETWEEN_CHECKS = 500,
};

static int64_t milliseconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t monotonic_milliseconds(void) {
    return milliseconds_on(CLOCK_MONOTONIC);
}

static int64_t size_of_file(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 ? status.st_size : 0;
}

/* Empty for a database in memory, or one that is not open. */
static const char *path_of(const struct store *store) {
    return store->statements.db ? sqlite3_db_filename(store->db, "main") : "";
}

static bool has_log(const struct store *store) {
    const char *path = path_of(store);
    return *path && size_of_file(sqlite3_filename_wal(path)) > 0;
}

/* The wall clock is asked first, as it costs no system call. */
static int has_worked_too_long(void *context) {
    const struct store *store = context;
    if (!store->work_from_ms || monotonic_milliseconds() - store->work_from_ms < LEAST_WORK_MS) {
        return false;
    }
    int64_t bytes = size_of_file(path_of(store)) + (int64_t)store->work_input_size;
    return milliseconds_on(CLOCK_PROCESS_CPUTIME_ID) - store->work_from_cpu_ms >
           LEAST_WORK_MS + bytes / BYTES_PER_WORK_MS;
}

void store_limit_work(struct store *store, size_t input_size) {
    store->work_from_ms = monotonic_milliseconds();
    store->work_from_cpu_ms = milliseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    store->work_input_size = input_size;
}

void store_unlimit_work(struct store *store) {
    store->work_from_ms = 0;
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

/* SQLite reads a WAL store through side files. In a read-only folder it cannot make them, and
 * beside a read-only file it would leave read-only ones, which outlast the fault. Where there is no
 * log, the file alone is the whole store. */
static void add_uri(struct buffer *uri, const char *path) {
    struct arena arena = {0};
    const char *folder = path_parent(&arena, path);
    buffer_printf(uri, "%s-wal", path);
    bool is_frozen = folder && (access(folder, W_OK) != 0 || access(path, W_OK) != 0) &&
                     !path_exists(buffer_text(uri));
    uri->failed = uri->failed || arena.failed;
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
    store->is_read_only = sqlite3_db_readonly(store->db, "main") == 1;
    sqlite3_busy_handler(store->db, wait_for_lock, store);
    sqlite3_wal_hook(store->db, note_log_size, store);

    /* The file may have come with a cloned repository. */
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_CHECKS, has_worked_too_long, store);
    sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    /* Before 3.44 a trigger cannot reach FTS5 without this. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA,
                      sqlite3_libversion_number() < 3044000, NULL);
    char *message = NULL;
    code = sqlite3_reflect_init(store->db, &message, NULL);
    if (code != SQLITE_OK) {
        error_set(error, code, "%s", message ? message : sqlite3_errstr(code));
    }
    sqlite3_free(message);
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

/* The log keeps its name when the file is moved or replaced, and would be applied to the next file
 * of that name. So it is emptied into its own, unless another process has written to it since. */
static void hand_over_log(struct store *store) {
    unsigned known = 0;
    unsigned current = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_DATA_VERSION, &known);
    int code = sqlite3_exec(store->db, "PRAGMA data_version", NULL, NULL, NULL);
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_DATA_VERSION, &current);
    if (code == SQLITE_OK && current == known) {
        checkpoint(store, SQLITE_CHECKPOINT_TRUNCATE, store->patience_ms);
    }
}

/* Whether the open file was deleted or replaced. */
static bool store_has_moved(const struct store *store) {
    int has_moved = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved;
}

void store_close(struct store *store) {
    struct error ignored;
    statements_free(&store->statements);
    if (*path_of(store) && store_check_header(store, &ignored) != SQLITE_OK) {
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    } else if (*path_of(store) && store_has_moved(store)) {
        hand_over_log(store);
    }
    sqlite3_close(store->db);
    *store = (struct store){0};
}

void store_abandon(struct store *store) {
    if (has_log(store)) { /* without one, closing only removes the side files */
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
    store_close(store);
}

static int create_file(const char *path, struct error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        (void)close(file);
    } else if (errno != EEXIST) {
        return error_set(error, SQLITE_ERROR, "cannot create the store %s: %s", path,
                         strerror(errno));
    }
    return SQLITE_OK;
}

/* A process that still has a deleted store open keeps its -shm file alive, and the new store would
 * take that index of the old log for its own. The folder's lock keeps a rival from making the store
 * between the look and the unlink. */
int store_create_file(const char *path, struct error *error) {
    struct arena arena = {0};
    const char *index = arena_printf(&arena, "%s-shm", path);
    int lock = folder_lock(path_parent(&arena, path));
    if (lock >= 0 && index && !path_exists(path)) {
        (void)unlink(index);
    }
    int code = create_file(path, error);
    folder_unlock(lock);
    arena_free(&arena);
    return code;
}

bool store_is_stale(const struct store *store) {
    return store->is_read_only || store_has_moved(store) || access(path_of(store), W_OK) != 0;
}

/* Reads through SQLite's own descriptor, since closing another would drop its locks. */
int store_check_header(const struct store *store, struct error *error) {
    static const char magic[] = "SQLite format 3";
    enum { FORMAT_AT = 18, WAL_FORMAT = 2 };
    char header[FORMAT_AT + 1] = "";
    sqlite3_file *file = NULL;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (!file || !file->pMethods) {
        return SQLITE_OK;
    }
    int code = file->pMethods->xRead(file, header, sizeof header, 0);
    if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ) {
        return error_set(error, code, "%s", sqlite3_errstr(code));
    }
    /* On some file systems of macOS, SQLite gives a new file this one byte. */
    if (code != SQLITE_OK && (!header[0] || strcmp(header, "S") == 0)) {
        return SQLITE_OK;
    }
    /* A first write that was killed leaves a journal, which makes the file empty again. */
    if (memcmp(header, magic, sizeof magic) != 0) {
        return size_of_file(sqlite3_filename_journal(path_of(store)))
                   ? SQLITE_OK
                   : error_set(error, SQLITE_NOTADB, "it has no SQLite header");
    }
    if (header[FORMAT_AT] != WAL_FORMAT && has_log(store)) {
        return error_set(error, SQLITE_MISMATCH,
                         "another database has taken its place, but its -wal file is still there; "
                         "put the store back, or move that file away");
    }
    return SQLITE_OK;
}

int store_inspect(struct store *store, enum schema_state *state, struct error *error) {
    sqlite3_stmt *row = NULL;
    int code = statements_get(&store->statements, "SELECT reflect_store_state()", &row, error);
    if (code != SQLITE_OK) {
        return code;
    }
    store_limit_work(store, 0);
    code = sqlite3_step(row);
    store_unlimit_work(store);
    for (enum schema_state each = SCHEMA_MISSING; each <= SCHEMA_CURRENT && code == SQLITE_ROW;
         each++) {
        *state = span_is(statement_text(row, 0), schema_state_name(each)) ? each : *state;
    }
    return statement_finish(row, code, error);
}

int store_execute(struct store *store, const char *sql, struct error *error) {
    return sql_execute(store->db, sql, error);
}

struct transaction {
    struct store *store;
    store_work *work;
    void *context;
};

/* SQLITE_DONE undoes work that went well. */
static int work_within_limit(void *context, struct error *error) {
    const struct transaction *transaction = context;
    struct store *store = transaction->store;
    store->intruders = INTRUDERS_UNKNOWN;
    store_limit_work(store, 0);
    int code = transaction->work(store, transaction->context, error);
    store_unlimit_work(store);
    return code == SQLITE_OK && !*path_of(store) ? SQLITE_DONE : code;
}

int store_transact(struct store *store, enum access access, store_work *work, void *context,
                   struct error *error) {
    bool writes = access > ACCESS_READ;
    int patience_ms = store->patience_ms;
    store->patience_ms = access == ACCESS_TOUCH ? 0 : patience_ms;
    int code = SQLITE_OK;
    if (writes && sqlite3_get_autocommit(store->db)) {
        /* EXTRA costs no more than FULL with a log, and also covers a store without one. */
        bool is_durable = access == ACCESS_UPDATE || access == ACCESS_CREATE;
        code = sql_execute(
            store->db, is_durable ? "PRAGMA synchronous = EXTRA" : "PRAGMA synchronous = NORMAL",
            error);
    }
    if (code == SQLITE_OK) {
        struct transaction transaction = {store, work, context};
        code = sql_transact(store->db, writes, work_within_limit, &transaction, error);
    }
    store->patience_ms = patience_ms;
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

void store_trim_log(struct store *store) {
    if (store->log_pages >= LONG_LOG_PAGES) {
        /* Writing over a log is quicker than growing one, so only a huge one is cut. After a
         * failure, the next commit tries again. */
        bool is_huge = store->log_pages >= HUGE_LOG_PAGES;
        checkpoint(store, is_huge ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_RESTART,
                   TRIM_PATIENCE_MS);
    }
}

void store_flush_log(struct store *store) {
    checkpoint(store, SQLITE_CHECKPOINT_FULL, TRIM_PATIENCE_MS);
}

int store_empty_log(struct store *store, struct error *error) {
    /* Another connection's checkpoint gives BUSY at once, without the busy handler. */
    int code = SQLITE_OK;
    int64_t deadline = monotonic_milliseconds() + store->patience_ms;
    while ((code = checkpoint(store, SQLITE_CHECKPOINT_TRUNCATE, store->patience_ms)) ==
               SQLITE_BUSY &&
           monotonic_milliseconds() < deadline) {
        sqlite3_sleep(2);
    }
    return code == SQLITE_OK ? code : error_set(error, code, "%s", sqlite3_errstr(code));
}

int store_scrub(struct store *store, struct error *error) {
    store_limit_work(store, 0);
    int code = store_execute(store, embedded_text("sql/scrub.sql"), error);
    store_unlimit_work(store);
    return code == SQLITE_OK ? store_empty_log(store, error) : code;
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
        /* Counted as a fault so that it is closed: FTS5 may have cached what it failed to read. */
        {SQLITE_NOMEM, "needs more memory", "free some and try again"},
        {SQLITE_INTERRUPT, "took too long", "look for a view or trigger that is not reflect's"},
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
