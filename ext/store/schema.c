#include "store/schema.h"

#include "base/embedded.h"
#include "base/statements.h"
#include "store/backup.h"

enum { WAL_ATTEMPTS = 500, APPLICATION_ID = 0x52464c54 /* "RFLT" */ };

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

static int check_version(int version, struct error *error) {
    if (version == SCHEMA_VERSION) {
        return SQLITE_OK;
    }
    return error_set(error, SQLITE_MISMATCH,
                     version > SCHEMA_VERSION
                         ? "the store has a newer schema (version %d) than this reflect knows "
                           "(%d); upgrade reflect"
                         : "the store's schema version (%d) is damaged; it should be %d",
                     version, SCHEMA_VERSION);
}

static int inspect_ours(sqlite3 *db, enum schema_state *state, struct error *error) {
    int version = 0;
    int has_unadopted = 0;
    int code = read_numbers(db, "SELECT max(version) FROM main.reflect_schema", &version, 1, error);
    code = code == SQLITE_OK ? check_version(version, error) : code;
    if (code == SQLITE_OK) {
        code = read_numbers(db, "SELECT 1 FROM main.reflections WHERE wording_key IS NULL LIMIT 1",
                            &has_unadopted, 1, error);
    }
    *state = has_unadopted ? SCHEMA_UNADOPTED : SCHEMA_CURRENT;
    return code;
}

/* The header names the program, and in a file that is reflect's alone repeats the version. */
static int inspect_header(sqlite3 *db, bool *is_claimed_by_another, struct error *error) {
    int program = 0;
    int version = 0;
    int code = read_numbers(db, "PRAGMA main.application_id", &program, 1, error);
    if (code == SQLITE_OK && program == APPLICATION_ID) {
        code = read_numbers(db, "PRAGMA main.user_version", &version, 1, error);
    }
    *is_claimed_by_another = program != 0 && program != APPLICATION_ID;
    return version > SCHEMA_VERSION ? check_version(version, error) : code;
}

int schema_inspect(sqlite3 *db, enum schema_state *state, struct error *error) {
    enum { ALL, OURS, FROM_0_1, COUNTS };
    int counts[COUNTS] = {0};
    bool is_claimed = false;
    int code = inspect_header(db, &is_claimed, error);
    if (code == SQLITE_OK) {
        code = read_numbers(db,
                            "SELECT count(*), sum(name = 'reflect_schema'),"
                            " sum(name IN ('reflections', 'eval_signals', 'error_patterns'))"
                            " FROM main.sqlite_schema WHERE type IN ('table', 'view')",
                            counts, COUNTS, error);
    }
    if (code == SQLITE_OK && counts[OURS]) {
        return inspect_ours(db, state, error);
    }
    if (counts[FROM_0_1] == 3) {
        *state = SCHEMA_FROM_0_1;
    } else {
        *state = counts[ALL] || is_claimed ? SCHEMA_FOREIGN : SCHEMA_MISSING;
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

static int claim_file(sqlite3 *db, struct error *error) {
    char sql[128];
    sqlite3_snprintf(sizeof sql, sql,
                     "PRAGMA main.application_id = %d; PRAGMA main.user_version = %d",
                     APPLICATION_ID, SCHEMA_VERSION);
    return execute(db, sql, error);
}

/* Makes the user's own indexes and triggers again. Their text comes from the file, so only its
 * first statement runs: SQLite has checked that one, and ignores what follows. */
static int restore_attachments(sqlite3 *db, struct error *error) {
    sqlite3_stmt *rows = NULL;
    int code = sqlite3_prepare_v2(db, "SELECT sql FROM reflect_old_attachments", -1, &rows, NULL);
    while (code == SQLITE_OK && (code = sqlite3_step(rows)) == SQLITE_ROW) {
        const char *sql = statement_text(rows, 0).data;
        sqlite3_stmt *creation = NULL;
        code = sql ? sqlite3_prepare_v2(db, sql, -1, &creation, NULL) : SQLITE_NOMEM;
        if (code == SQLITE_OK) {
            sqlite3_step(creation);
            code = sqlite3_finalize(creation);
        }
    }
    code = code == SQLITE_DONE ? SQLITE_OK : error_from_db(error, code, db);
    sqlite3_finalize(rows);
    return code == SQLITE_OK ? execute(db, "DROP TABLE reflect_old_attachments", error) : code;
}

static int adopt(sqlite3 *db, struct error *error) {
    return execute(db, embedded_text("sql/migrations/adopt.sql"), error);
}

static int migrate_from_0_1(sqlite3 *db, struct buffer *backup, struct error *error) {
    int has_foreign_keys = 0;
    int code = sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, -1, &has_foreign_keys);
    code = code == SQLITE_OK ? backup_start(db, backup, error) : code;
    if (code != SQLITE_OK) {
        return code;
    }
    /* Dropping a table would cascade into the user's own. The pragma is ignored in a transaction.
     */
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, 0, NULL);
    code = execute(db, embedded_text("sql/migrations/0.1-before.sql"), error);
    code = code == SQLITE_OK ? create_schema(db, error) : code;
    if (code == SQLITE_OK) {
        code = execute(db, embedded_text("sql/migrations/0.1-after.sql"), error);
    }
    code = code == SQLITE_OK ? adopt(db, error) : code;
    code = code == SQLITE_OK ? restore_attachments(db, error) : code;
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, has_foreign_keys, NULL);
    if (code == SQLITE_ERROR || (code & 0xff) == SQLITE_CONSTRAINT) {
        return error_set(error, SQLITE_MISMATCH, "cannot migrate it from 0.1: %s", error->message);
    }
    return code == SQLITE_OK ? backup_keep(db, "0.1-backup", backup, error) : code;
}

/* Looks again, now that the lock is held: another process may have done the work. */
static int update_locked(sqlite3 *db, struct buffer *backup, struct error *error) {
    enum schema_state state = SCHEMA_CURRENT;
    int code = schema_inspect(db, &state, error);
    if (code != SQLITE_OK || state == SCHEMA_CURRENT) {
        return code;
    }
    if (state == SCHEMA_UNADOPTED) {
        return adopt(db, error);
    }
    code =
        state == SCHEMA_FROM_0_1 ? migrate_from_0_1(db, backup, error) : create_schema(db, error);
    return code == SQLITE_OK && state != SCHEMA_FOREIGN ? claim_file(db, error) : code;
}

static int update_atomically(sqlite3 *db, bool is_nested, struct error *error) {
    struct buffer backup = {0};
    int code = execute(db, is_nested ? "SAVEPOINT reflect_init" : "BEGIN IMMEDIATE", error);
    if (code != SQLITE_OK) {
        return code;
    }
    code = update_locked(db, &backup, error);
    if (code == SQLITE_OK) {
        code = execute(db, is_nested ? "RELEASE reflect_init" : "COMMIT", error);
    }
    if (code != SQLITE_OK) {
        backup_discard(&backup);
        sqlite3_exec(db, is_nested ? "ROLLBACK TO reflect_init; RELEASE reflect_init" : "ROLLBACK",
                     NULL, NULL, NULL);
    }
    buffer_free(&backup);
    return code;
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
    if (sqlite3_db_readonly(db, "main") == 1) {
        return error_set(error, SQLITE_READONLY, "its schema must be brought up to date");
    }
    bool is_nested = !sqlite3_get_autocommit(db);
    if (!is_nested && state == SCHEMA_MISSING) {
        code = use_write_ahead_log(db, error);
    }
    return code == SQLITE_OK ? update_atomically(db, is_nested, error) : code;
}
