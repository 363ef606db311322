#include "store/migrate.h"

#include "base/embedded.h"
#include "base/statements.h"
#include "base/version.h"

int migrate_release_number(void) {
    struct span rest = span_of(REFLECT_VERSION);
    int number = 0;
    for (int part = 0; span_take_int(&rest, &part); span_take(&rest, ".")) {
        number = number * 1000 + part;
    }
    return number;
}

/* Runs the embedded files whose paths begin so, in name order. */
static int run_files(sqlite3 *db, const char *prefix, struct error *error) {
    int code = SQLITE_OK;
    for (const struct embedded_file *file = embedded_files; file->path && code == SQLITE_OK;
         file++) {
        if (span_starts(span_of(file->path), prefix)) {
            code = sql_execute(db, file->text, error);
        }
    }
    return code;
}

/* Runs the statement in each row of a query. Such text may come from the file, so only its first
 * statement runs: SQLite has checked that one, and ignores what follows. */
static int run_each_row(sqlite3 *db, const char *query, struct error *error) {
    sqlite3_stmt *rows = NULL;
    int code = sqlite3_prepare_v2(db, query, -1, &rows, NULL);
    while (code == SQLITE_OK && (code = sqlite3_step(rows)) == SQLITE_ROW) {
        const char *sql = statement_text(rows, 0).data;
        sqlite3_stmt *statement = NULL;
        code = sql ? sqlite3_prepare_v2(db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
        if (code == SQLITE_OK) {
            sqlite3_step(statement);
            code = sqlite3_finalize(statement);
        }
    }
    code = code == SQLITE_DONE ? SQLITE_OK : error_from_db(error, code, db);
    sqlite3_finalize(rows);
    return code;
}

/* Notes every index, view and trigger, and drops the triggers so that none fires on the way. */
static int set_objects_aside(sqlite3 *db, struct error *error) {
    int code = sql_execute(db,
                           "CREATE TABLE reflect_old_objects AS SELECT type, name, sql"
                           " FROM main.sqlite_schema WHERE type <> 'table' AND sql NOTNULL",
                           error);
    return code == SQLITE_OK ? run_each_row(db,
                                            "SELECT format('DROP TRIGGER main.\"%w\"', name)"
                                            " FROM reflect_old_objects WHERE type = 'trigger'",
                                            error)
                             : code;
}

static int migrate_tables(sqlite3 *db, enum schema_state state, struct error *error) {
    int64_t version = 0;
    int code = SQLITE_OK;
    if (state == SCHEMA_FROM_0_1) {
        code = run_files(db, "sql/migrations/0.1/before.sql", error);
    } else if (state > SCHEMA_FROM_0_1) {
        code = sql_read_numbers(db, "SELECT max(version) FROM reflect_schema", &version, 1, error);
    }
    while (code == SQLITE_OK && version++ < SCHEMA_VERSION) {
        char folder[64];
        sqlite3_snprintf(sizeof folder, folder, "sql/migrations/%d/", (int)version);
        code = run_files(db, folder, error);
    }
    return code;
}

#define IS_OURS "name IN (SELECT value FROM reflect_schema, json_each(own_objects))"

/* Leaves only the user's objects in reflect_old_objects. */
static int replace_logic(sqlite3 *db, struct error *error) {
    int code = run_each_row(db,
                            "SELECT format('DROP VIEW IF EXISTS main.\"%w\"', name)"
                            " FROM reflect_old_objects WHERE type = 'view' AND " IS_OURS,
                            error);
    code = code == SQLITE_OK ? run_files(db, "sql/schema/", error) : code;
    char sql[512];
    sqlite3_snprintf(sizeof sql, sql,
                     "DELETE FROM reflect_old_objects WHERE " IS_OURS
                     "; DELETE FROM reflect_schema;"
                     "INSERT INTO reflect_schema SELECT %d, %d, %lld, json_group_array(name) FROM ("
                     " SELECT name FROM main.sqlite_schema WHERE type <> 'table' AND sql NOTNULL"
                     " EXCEPT SELECT name FROM reflect_old_objects ORDER BY 1)",
                     SCHEMA_VERSION, migrate_release_number(), embedded_logic_checksum);
    return code == SQLITE_OK ? sql_execute(db, sql, error) : code;
}

/* The user's triggers, and the indexes that went with a table that was rebuilt. */
static int restore_users_objects(sqlite3 *db, struct error *error) {
    int code = run_each_row(db,
                            "SELECT sql FROM reflect_old_objects WHERE type = 'trigger'"
                            " OR name NOT IN (SELECT name FROM main.sqlite_schema) ORDER BY rowid",
                            error);
    return code == SQLITE_OK ? sql_execute(db, "DROP TABLE reflect_old_objects", error) : code;
}

static int adopt(sqlite3 *db, struct error *error) {
    return run_files(db, "sql/migrations/0.1/adopt.sql", error);
}

static int run_steps(sqlite3 *db, enum schema_state state, struct error *error) {
    int code = set_objects_aside(db, error);
    code = code == SQLITE_OK ? migrate_tables(db, state, error) : code;
    code = code == SQLITE_OK ? replace_logic(db, error) : code;
    if (code == SQLITE_OK && state == SCHEMA_FROM_0_1) {
        code = run_files(db, "sql/migrations/0.1/after.sql", error);
    }
    code = code == SQLITE_OK ? schema_inspect(db, &state, error) : code;
    code = code == SQLITE_OK && state == SCHEMA_UNADOPTED ? adopt(db, error) : code;
    return code == SQLITE_OK ? restore_users_objects(db, error) : code;
}

int migrate(sqlite3 *db, enum schema_state state, struct error *error) {
    if (state == SCHEMA_UNADOPTED) {
        return adopt(db, error);
    }
    /* Dropping a table would cascade into the user's own. The pragma is ignored in a transaction.
     */
    int has_foreign_keys = 0;
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, -1, &has_foreign_keys);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, 0, NULL);
    int code = run_steps(db, state, error);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, has_foreign_keys, NULL);
    if (state >= SCHEMA_FROM_0_1 && (code == SQLITE_ERROR || (code & 0xff) == SQLITE_CONSTRAINT)) {
        return error_set(error, SQLITE_MISMATCH, "cannot migrate it%s: %s",
                         state == SCHEMA_FROM_0_1 ? " from 0.1" : "", error->message);
    }
    return code;
}
