#include "store/schema.h"

#include "base/embedded.h"
#include "base/statements.h"
#include "store/backup.h"

enum { WAL_ATTEMPTS = 500 };

static int execute(sqlite3 *db, const char *sql, struct error *error) {
    int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK ? code : error_from_db(error, code, db);
}

/* Reads the first `count` columns of a query's one row. */
static int read_numbers(sqlite3 *db, const char *sql, int *numbers, int count,
                        struct error *error) {
    sqlite3_stmt *row = NULL;
    int code = sqlite3_prepare_v2(db, sql, -1, &row, NULL);
    if (code != SQLITE_OK) {
        return error_from_db(error, code, db);
    }
    code = sqlite3_step(row);
    for (int i = 0; i < count; i++) {
        numbers[i] = sqlite3_column_int(row, i);
    }
    code = statement_finish(row, code, error);
    sqlite3_finalize(row);
    return code;
}

static int inspect_ours(sqlite3 *db, enum schema_state *state, struct error *error) {
    int version = 0;
    int code = read_numbers(db, "SELECT max(version) FROM main.reflect_schema", &version, 1, error);
    if (code == SQLITE_OK && version != SCHEMA_VERSION) {
        return error_set(error, SQLITE_MISMATCH,
                         version > SCHEMA_VERSION
                             ? "the store has a newer schema (version %d) than this reflect knows "
                               "(%d); upgrade reflect"
                             : "the store's schema version (%d) is damaged; it should be %d",
                         version, SCHEMA_VERSION);
    }
    int has_unadopted = 0;
    if (code == SQLITE_OK) {
        code = read_numbers(db, "SELECT 1 FROM main.reflections WHERE wording_key IS NULL LIMIT 1",
                            &has_unadopted, 1, error);
    }
    *state = has_unadopted ? SCHEMA_UNADOPTED : SCHEMA_CURRENT;
    return code;
}

int schema_inspect(sqlite3 *db, enum schema_state *state, struct error *error) {
    enum { ALL, OURS, FROM_0_1, COUNTS };
    int counts[COUNTS] = {0};
    int code = read_numbers(db,
                            "SELECT count(*), sum(name = 'reflect_schema'),"
                            " sum(name IN ('reflections', 'eval_signals', 'error_patterns'))"
                            " FROM main.sqlite_schema WHERE type = 'table'",
                            counts, COUNTS, error);
    if (code == SQLITE_OK && counts[OURS]) {
        return inspect_ours(db, state, error);
    }
    if (counts[FROM_0_1] == 3) {
        *state = SCHEMA_FROM_0_1;
    } else {
        *state = counts[ALL] ? SCHEMA_FOREIGN : SCHEMA_MISSING;
    }
    return code;
}

/* The switch can report BUSY without consulting the busy handler. */
static int use_write_ahead_log(sqlite3 *db, struct error *error) {
    int code = execute(db, "PRAGMA main.journal_mode = WAL", error);
    for (int attempt = 1; attempt < WAL_ATTEMPTS && (code & 0xff) == SQLITE_BUSY; attempt++) {
        unsigned char random = 0;
        sqlite3_randomness(1, &random);
        sqlite3_sleep(1 + random % 8);
        /* Waits in the handler, so that a lock held for long fails once and not every time. */
        code = execute(db, "BEGIN IMMEDIATE; COMMIT", error);
        if (code != SQLITE_OK) {
            return code;
        }
        code = execute(db, "PRAGMA main.journal_mode = WAL", error);
    }
    return code;
}

static int create_schema(sqlite3 *db, struct error *error) {
    int code = execute(db, embedded_text("sql/schema.sql"), error);
    for (const struct embedded_file *file = embedded_files; file->path && code == SQLITE_OK;
         file++) {
        if (span_starts(span_of(file->path), "sql/schema/")) {
            code = execute(db, file->text, error);
        }
    }
    char sql[128];
    sqlite3_snprintf(sizeof sql, sql, "INSERT INTO reflect_schema VALUES (%d)", SCHEMA_VERSION);
    return code == SQLITE_OK ? execute(db, sql, error) : code;
}

static int migrate_from_0_1(sqlite3 *db, struct error *error) {
    int code = backup_beside(db, "0.1-backup", error);
    if (code == SQLITE_OK) {
        code = execute(db, embedded_text("sql/migrations/0.1-before.sql"), error);
    }
    if (code == SQLITE_OK) {
        code = create_schema(db, error);
    }
    return code == SQLITE_OK ? execute(db, embedded_text("sql/migrations/0.1-after.sql"), error)
                             : code;
}

/* Looks again, now that the lock is held: another process may have done the work. */
static int update_locked(sqlite3 *db, struct error *error) {
    enum schema_state state = SCHEMA_CURRENT;
    int code = schema_inspect(db, &state, error);
    if (code != SQLITE_OK || state == SCHEMA_CURRENT) {
        return code;
    }
    if (state == SCHEMA_MISSING || state == SCHEMA_FOREIGN) {
        return create_schema(db, error);
    }
    code = state == SCHEMA_FROM_0_1 ? migrate_from_0_1(db, error) : SQLITE_OK;
    return code == SQLITE_OK ? execute(db, embedded_text("sql/migrations/adopt.sql"), error) : code;
}

int schema_update(sqlite3 *db, bool joins_foreign_tables, struct error *error) {
    enum schema_state state = SCHEMA_CURRENT;
    int code = schema_inspect(db, &state, error);
    if (code != SQLITE_OK || state == SCHEMA_CURRENT) {
        return code;
    }
    if (state == SCHEMA_FOREIGN && !joins_foreign_tables) {
        return error_set(error, SQLITE_MISMATCH,
                         "this is another program's database, not a reflect store; use another "
                         "file, or SELECT reflect_init('alongside') to add reflect's tables to it");
    }
    bool is_nested = !sqlite3_get_autocommit(db);
    if (!is_nested && state == SCHEMA_MISSING) {
        code = use_write_ahead_log(db, error);
    }
    if (code == SQLITE_OK) {
        code = execute(db, is_nested ? "SAVEPOINT reflect_init" : "BEGIN IMMEDIATE", error);
    }
    if (code != SQLITE_OK) {
        return code;
    }
    code = update_locked(db, error);
    if (code == SQLITE_OK) {
        code = execute(db, is_nested ? "RELEASE reflect_init" : "COMMIT", error);
    }
    if (code != SQLITE_OK) {
        sqlite3_exec(db, is_nested ? "ROLLBACK TO reflect_init; RELEASE reflect_init" : "ROLLBACK",
                     NULL, NULL, NULL);
    }
    return code;
}
