#include "store/schema.h"

#include "base/embedded.h"
#include "base/statements.h"
#include "store/backup.h"
#include "store/migrate.h"

enum { WAL_ATTEMPTS = 500 };

static int check_version(int64_t version, struct error *error) {
    if (version >= 1 && version <= SCHEMA_VERSION) {
        return SQLITE_OK;
    }
    return error_set(error, SQLITE_MISMATCH,
                     version > SCHEMA_VERSION
                         ? "the store has a newer schema (version %lld) than this reflect knows "
                           "(%d); upgrade reflect"
                         : "the store's schema version (%lld) is damaged; it should be %d",
                     (long long)version, SCHEMA_VERSION);
}

/* In a file that is reflect's alone, the header repeats the version. */
static int check_header_version(sqlite3 *db, struct error *error) {
    int64_t version = 0;
    int64_t program = 0;
    int code = sql_read_numbers(db, "PRAGMA main.user_version", &version, 1, error);
    if (code == SQLITE_OK && version > SCHEMA_VERSION) {
        code = sql_read_numbers(db, "PRAGMA main.application_id", &program, 1, error);
    }
    return program == SCHEMA_APPLICATION_ID ? check_version(version, error) : code;
}

/* One short query, since every call makes it. SQLITE_ERROR unless the tables are current. */
static int inspect_current(sqlite3 *db, enum schema_state *state, struct error *error) {
    enum { VERSION, RELEASE, CHECKSUM, HAS_UNADOPTED, COLUMNS };
    int64_t row[COLUMNS] = {0};
    int code = sql_read_numbers(db,
                                "SELECT version, logic_release, logic_checksum, EXISTS (SELECT 1"
                                " FROM main.reflections WHERE wording_key IS NULL)"
                                " FROM main.reflect_schema ORDER BY 1 DESC",
                                row, COLUMNS, error);
    if (row[CHECKSUM] != embedded_logic_checksum && row[RELEASE] <= migrate_release_number()) {
        *state = SCHEMA_OLD_LOGIC;
    } else {
        *state = row[HAS_UNADOPTED] ? SCHEMA_UNADOPTED : SCHEMA_CURRENT;
    }
    return code == SQLITE_OK && row[VERSION] != SCHEMA_VERSION ? SQLITE_ERROR : code;
}

static int inspect_tables(sqlite3 *db, enum schema_state *state, struct error *error) {
    enum { ALL, OURS, FROM_0_1, COUNTS };
    int64_t counts[COUNTS] = {0};
    int64_t number = 0;
    int code = sql_read_numbers(db,
                                "SELECT count(*), sum(name = 'reflect_schema'),"
                                " sum(name IN ('reflections', 'eval_signals', 'error_patterns'))"
                                " FROM main.sqlite_schema WHERE type IN ('table', 'view')",
                                counts, COUNTS, error);
    if (code != SQLITE_OK) {
        return code;
    }
    if (counts[OURS]) {
        *state = SCHEMA_OLD_TABLES;
        code =
            sql_read_numbers(db, "SELECT max(version) FROM main.reflect_schema", &number, 1, error);
        code = code == SQLITE_OK ? check_version(number, error) : code;
        /* Another process has just migrated it, or a table is damaged. */
        return code == SQLITE_OK && number == SCHEMA_VERSION ? inspect_current(db, state, error)
                                                             : code;
    }
    code = sql_read_numbers(db, "PRAGMA main.application_id", &number, 1, error);
    bool is_foreign = counts[ALL] || (number != 0 && number != SCHEMA_APPLICATION_ID);
    *state = is_foreign ? SCHEMA_FOREIGN : SCHEMA_MISSING;
    *state = counts[FROM_0_1] == 3 ? SCHEMA_FROM_0_1 : *state;
    return code;
}

int schema_inspect(sqlite3 *db, enum schema_state *state, struct error *error) {
    int code = check_header_version(db, error);
    code = code == SQLITE_OK ? inspect_current(db, state, error) : code;
    return code == SQLITE_ERROR ? inspect_tables(db, state, error) : code;
}

/* The switch can report BUSY without consulting the busy handler. */
static int use_write_ahead_log(sqlite3 *db, struct error *error) {
    int code = sql_execute(db, "PRAGMA main.journal_mode = WAL", error);
    for (int attempt = 1; attempt < WAL_ATTEMPTS && (code & 0xff) == SQLITE_BUSY; attempt++) {
        unsigned char random = 0;
        sqlite3_randomness(1, &random);
        sqlite3_sleep(1 + random % 8);
        /* Waits in the handler, so that a lock held for long fails once and not every time. */
        code = sql_execute(db, "BEGIN IMMEDIATE; COMMIT", error);
        if (code != SQLITE_OK) {
            return code;
        }
        code = sql_execute(db, "PRAGMA main.journal_mode = WAL", error);
    }
    return code;
}

/* Leaves alone the header of a file that the store shares with another program. */
static int mark_header(sqlite3 *db, enum schema_state state, struct error *error) {
    int64_t program = SCHEMA_APPLICATION_ID;
    int code = SQLITE_OK;
    if (state != SCHEMA_MISSING && state != SCHEMA_FROM_0_1) {
        code = sql_read_numbers(db, "PRAGMA main.application_id", &program, 1, error);
    }
    char sql[128];
    sqlite3_snprintf(sizeof sql, sql,
                     "PRAGMA main.application_id = %d; PRAGMA main.user_version = %d",
                     SCHEMA_APPLICATION_ID, SCHEMA_VERSION);
    return code == SQLITE_OK && program == SCHEMA_APPLICATION_ID ? sql_execute(db, sql, error)
                                                                 : code;
}

struct update {
    sqlite3 *db;
    struct buffer backup;
};

/* Looks again, now that the lock is held: another process may have done the work. */
static int update_locked(void *context, struct error *error) {
    sqlite3 *db = ((struct update *)context)->db;
    struct buffer *backup = &((struct update *)context)->backup;
    enum schema_state state = SCHEMA_CURRENT;
    int code = schema_inspect(db, &state, error);
    if (code != SQLITE_OK || state == SCHEMA_CURRENT) {
        return code;
    }
    code = state == SCHEMA_FROM_0_1 ? backup_start(db, backup, error) : code;
    code = code == SQLITE_OK ? migrate(db, state, error) : code;
    code = code == SQLITE_OK ? mark_header(db, state, error) : code;
    return code == SQLITE_OK ? backup_keep(db, "0.1-backup", backup, error) : code;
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
    if (sqlite3_get_autocommit(db) && state == SCHEMA_MISSING) {
        code = use_write_ahead_log(db, error);
    }
    struct update update = {.db = db};
    code = code == SQLITE_OK ? sql_transact(db, true, update_locked, &update, error) : code;
    if (code != SQLITE_OK) {
        backup_discard(&update.backup);
    }
    buffer_free(&update.backup);
    return code;
}

static bool is_our_view(const char *name) {
    char word[64];
    sqlite3_snprintf(sizeof word, word, " %s ", name);
    return strstr(embedded_view_names, word) != NULL;
}

static bool is_our_definition(struct span sql) {
    for (const struct embedded_file *file = embedded_files; file->path && sql.size; file++) {
        if (span_starts(span_of(file->path), "sql/schema/") &&
            memmem(file->text, strlen(file->text), sql.data, sql.size)) {
            return true;
        }
    }
    return false;
}

int schema_find_intruders(sqlite3 *db, struct buffer *names, struct error *error) {
    sqlite3_stmt *row = NULL;
    int code = sqlite3_prepare_v2(db,
                                  "SELECT name, lower(tbl_name), sql FROM main.sqlite_schema"
                                  " WHERE lower(type) IN ('trigger', 'table')",
                                  -1, &row, NULL);
    if (code != SQLITE_OK) {
        return error_from_db(error, code, db);
    }
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        if (is_our_view(statement_text(row, 1).data) &&
            !is_our_definition(statement_text(row, 2))) {
            buffer_add_text(names, names->size ? ", " : "");
            buffer_add(names, statement_text(row, 0));
        }
    }
    code = statement_finish(row, code, error);
    sqlite3_finalize(row);
    return code;
}
