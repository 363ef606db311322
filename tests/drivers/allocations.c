/* allocations CONTENT SETUP STATEMENT STRIDE: fails every STRIDEth allocation of the statement in
 * turn, and prints how many it failed. An empty statement stands for loading the extension.
 *
 * The allocator forks: the child sees the failure and judges what follows, while the parent goes
 * on unharmed. So every trial starts from the same state, with nothing cached, at no cost. */
#include "session/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_REPORTED = 3, PATIENCE_SECS = 60 };

static sqlite3_mem_methods real;
static long blocks; /* allocated and not yet freed */
static long stride; /* 0 while nothing may fail */
static long seen;
static long trials;
static long faults;
static bool is_child;

static bool fails_here(void) {
    if (!stride || faults >= MOST_REPORTED || seen++ % stride != 0) {
        return false;
    }
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECS);
        is_child = true;
        stride = 0;
        return true;
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        (void)fprintf(stderr, "failing allocation %ld gave wait status %d\n", seen, status);
        faults++;
    }
    trials++;
    return false;
}

static void *allocate(int size) {
    void *memory = fails_here() ? NULL : real.xMalloc(size);
    blocks += memory != NULL;
    return memory;
}

static void *resize(void *memory, int size) {
    return fails_here() ? NULL : real.xRealloc(memory, size);
}

static void release(void *memory) {
    blocks--;
    real.xFree(memory);
}

static int fixed_time(sqlite3_vfs *vfs, sqlite3_int64 *julian_milliseconds) {
    (void)vfs;
    *julian_milliseconds = 212640000000000; /* in March 2026 */
    return SQLITE_OK;
}

static int fixed_seed(sqlite3_vfs *vfs, int size, char *seed) {
    (void)vfs;
    memset(seed, 1, (size_t)size);
    return size;
}

static void take_over_sqlite(void) {
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD); /* a child could not take a mutex that it holds */
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real);
    sqlite3_mem_methods failing = real;
    failing.xMalloc = allocate;
    failing.xRealloc = resize;
    failing.xFree = release;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
    sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    vfs->xCurrentTimeInt64 = fixed_time;
    vfs->xRandomness = fixed_seed;
}

static void require(bool holds, const char *complaint, const char *detail) {
    if (!holds) {
        (void)fprintf(stderr, "%s: %s\n", complaint, detail);
        _exit(1);
    }
}

/* Hashes the rows, except for new ids. Only the steps may be made to fail. */
static int hash_rows(sqlite3_stmt *statement, long failing_stride, uint64_t *hash) {
    for (;;) {
        stride = is_child ? 0 : failing_stride;
        int code = sqlite3_step(statement);
        stride = 0;
        if (code != SQLITE_ROW) {
            sqlite3_reset(statement);
            return code;
        }
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            int type = sqlite3_column_type(statement, i);
            const char *bytes = sqlite3_column_blob(statement, i);
            struct span cell = {bytes, (size_t)sqlite3_column_bytes(statement, i)};
            bool is_id = cell.size == UUID_TEXT_SIZE - 1 && cell.data[8] == '-';
            *hash = *hash * 31 + (is_id ? 0 : span_hash(cell)) + (uint64_t)type;
        }
    }
}

static sqlite3_stmt *prepared(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    require(code == SQLITE_OK, sql, sqlite3_errmsg(db));
    return statement;
}

static uint64_t hash_database(sqlite3 *db) {
    uint64_t hash = (uint64_t)sqlite3_get_autocommit(db);
    sqlite3_stmt *tables = prepared(db, "SELECT 'SELECT * FROM ' || name FROM sqlite_schema"
                                        " WHERE type = 'table' AND rootpage");
    while (sqlite3_step(tables) == SQLITE_ROW) {
        sqlite3_stmt *rows = prepared(db, (const char *)sqlite3_column_text(tables, 0));
        hash++;
        hash_rows(rows, 0, &hash);
        sqlite3_finalize(rows);
    }
    sqlite3_finalize(tables);
    return hash;
}

static sqlite3 *open_with_extension(void) {
    struct error error;
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    require(session_attach(db, &error) == SQLITE_OK, "cannot load", error.message);
    return db;
}

static void execute(sqlite3 *db, const char *sql) {
    int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
    require(code == SQLITE_OK, "the setup failed", sqlite3_errmsg(db));
}

/* The content is written by another connection, so that this one has compiled nothing yet. */
static sqlite3 *set_up(const char *content, const char *setup) {
    sqlite3 *writer = open_with_extension();
    sqlite3 *db = open_with_extension();
    execute(writer, content);
    sqlite3_backup *copy = sqlite3_backup_init(db, "main", writer, "main");
    sqlite3_backup_step(copy, -1);
    require(sqlite3_backup_finish(copy) == SQLITE_OK, "cannot copy", sqlite3_errmsg(db));
    sqlite3_close(writer);
    execute(db, setup);
    return db;
}

/* The two cases that docs/guarantees.md names, where SQLite needs help after running out. */
static void clear_up_after_sqlite(sqlite3 *db, sqlite3_stmt *failed) {
    const char *sql = sqlite3_sql(failed);
    bool transacts = strstr(sql, "reflect_init") || strstr(sql, "reflect_import");
    if (transacts && !sqlite3_get_autocommit(db)) {
        execute(db, "ROLLBACK");
    }
    /* FTS5 may have cached totals that it failed to read. It drops them at a rollback. */
    if (!sqlite3_stmt_readonly(failed)) {
        execute(db, "BEGIN; DELETE FROM reflections_fts WHERE 0; ROLLBACK");
    }
}

struct outcome {
    uint64_t rows;
    uint64_t database;
};

/* A failure must be reported as one, and change nothing. The statement then runs again. */
static struct outcome run(const char *content, const char *setup, const char *sql,
                          long failing_stride) {
    sqlite3_randomness(0, NULL);
    sqlite3 *db = set_up(content, setup);
    sqlite3_stmt *statement = prepared(db, sql);
    uint64_t before = hash_database(db);
    struct outcome outcome = {0};
    sqlite3_randomness(0, NULL);
    int code = hash_rows(statement, failing_stride, &outcome.rows);
    if (code != SQLITE_DONE && is_child) {
        bool is_clear = code == SQLITE_NOMEM || sqlite3_extended_errcode(db) == SQLITE_IOERR_NOMEM;
        require(is_clear, "another error than out of memory", sqlite3_errmsg(db));
        clear_up_after_sqlite(db, statement);
        require(hash_database(db) == before, "half a write", sql);
        outcome.rows = 0;
        sqlite3_randomness(0, NULL);
        code = hash_rows(statement, 0, &outcome.rows);
    }
    require(code == SQLITE_DONE, "failed with memory to spare", sqlite3_errmsg(db));
    outcome.database = hash_database(db);
    sqlite3_finalize(statement);
    require(sqlite3_close(db) == SQLITE_OK, "cannot close", sql);
    return outcome;
}

static void load(long failing_stride) {
    struct error error;
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    stride = failing_stride;
    int code = session_attach(db, &error);
    stride = 0;
    require(code == SQLITE_OK || code == SQLITE_NOMEM, "cannot load", error.message);
    sqlite3_close(db);
}

int main(int count, char **words) {
    require(count == 5, "usage", "allocations CONTENT SETUP STATEMENT STRIDE");
    long wanted_stride = strtol(words[4], NULL, 10);
    take_over_sqlite();
    long blocks_before = blocks;
    if (*words[3]) {
        struct outcome expected = run(words[1], words[2], words[3], 0);
        struct outcome outcome = run(words[1], words[2], words[3], wanted_stride);
        require(outcome.rows == expected.rows, "a wrong result", words[3]);
        require(outcome.database == expected.database, "a wrong write", words[3]);
    } else {
        load(wanted_stride);
    }
    require(blocks == blocks_before, "a leak", words[3]);
    if (is_child) {
        _exit(0);
    }
    printf("%ld\n", trials);
    return faults != 0;
}
