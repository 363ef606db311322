#include "sharing/database.h"

#include "base/embedded.h"
#include "base/statements.h"
#include "host/files.h"
#include "host/store.h"
#include "reflect.h"

#include <errno.h>

enum { LATEST_FORMAT = 2 };

static bool has_side_file(struct arena *arena, const char *path, const char *suffix) {
    struct buffer name = {0};
    buffer_printf(&name, "%s%s", path, suffix);
    return path_exists(arena_take(arena, &name).data);
}

/* Even a read-only connection makes the side files of a WAL database that lacks them. */
struct way {
    const char *parameters;
    const char *setup;
};

static const struct way alone = {"immutable=1", ""};
static const struct way in_use = {"readonly_shm=1", ""};
static const struct way copied_with_log = {"vfs=unix-none", "PRAGMA locking_mode = EXCLUSIVE"};

static const struct way *way_to_read(struct arena *arena, const char *path) {
    if (has_side_file(arena, path, "-wal")) {
        return has_side_file(arena, path, "-shm") ? &in_use : &copied_with_log;
    }
    return has_side_file(arena, path, "-journal") ? &in_use : &alone;
}

static const char *uri_of(struct arena *arena, const char *path, const struct way *way) {
    struct buffer uri = {0};
    buffer_add_text(&uri, "file://");
    for (const char *c = path; *c; c++) {
        buffer_printf(&uri, *c == '/' ? "%c" : "%%%02X", (unsigned char)*c);
    }
    buffer_printf(&uri, "?%s", way->parameters);
    return arena_take(arena, &uri).data;
}

static int distrust(sqlite3 *db, struct error *error) {
    static const int settings[][2] = {
        {SQLITE_DBCONFIG_DEFENSIVE, 1},        {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
        {SQLITE_DBCONFIG_ENABLE_VIEW, 0},      {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
        {SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        sqlite3_db_config(db, settings[i][0], settings[i][1], NULL);
    }
    sqlite3_drop_modules(db, (const char *[]){"json_each", NULL});
    return sqlite3_reflect_init(db, NULL, NULL) == SQLITE_OK
               ? sql_execute(db, "PRAGMA cell_size_check = ON; BEGIN", error)
               : error_no_memory(error);
}

static int open_source(sqlite3 **db, const char *given_path, struct error *error) {
    struct arena arena = {0};
    const char *path = path_real(&arena, given_path);
    if (!path) {
        arena_free(&arena);
        return error_set(error, SQLITE_CANTOPEN, "%s", strerror(errno));
    }
    const struct way *way = way_to_read(&arena, path);
    const char *uri = uri_of(&arena, path, way);
    int code = arena.failed
                   ? SQLITE_NOMEM
                   : sqlite3_open_v2(uri, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    arena_free(&arena);
    if (code != SQLITE_OK) {
        return error_from_db(error, code, *db);
    }
    sqlite3_busy_timeout(*db, STORE_PATIENCE_MS);
    code = sql_execute(*db, way->setup, error);
    return code == SQLITE_OK ? distrust(*db, error) : code;
}

/* The file stays as it is, so temporary tables stand in for those that an older one lacks. */
static int make_current(sqlite3 *db, struct error *error) {
    static const char *const stand_ins[LATEST_FORMAT] = {"sql/sharing/older/0.1.sql",
                                                         "sql/sharing/older/1.sql"};
    int64_t found[2] = {0};
    int64_t format = 0;
    int code = sql_read_numbers(db,
                                "SELECT sum(name = 'reflections'), sum(name = 'reflect_schema')"
                                " FROM sqlite_schema",
                                found, 2, error);
    if (code == SQLITE_OK && !found[0]) {
        return error_set(error, SQLITE_MISMATCH, "a SQLite database, but not a reflect store");
    }
    if (code == SQLITE_OK && found[1]) {
        code = sql_read_numbers(db, "SELECT max(version) FROM reflect_schema", &format, 1, error);
    }
    if (format > LATEST_FORMAT) {
        return error_set(error, SQLITE_MISMATCH, "it has a newer schema; upgrade reflect");
    }
    for (; format >= 0 && format < LATEST_FORMAT && code == SQLITE_OK; format++) {
        code = sql_execute(db, embedded_text(stand_ins[format]), error);
    }
    return code;
}

int database_export(const char *path, struct progress *progress, struct buffer *lines,
                    struct error *error) {
    struct statements source = {0};
    sqlite3_stmt *row = NULL;
    int code = open_source(&source.db, path, error);
    if (code == SQLITE_OK) {
        progress_follow(progress, source.db);
        code = make_current(source.db, error);
    }
    if (code == SQLITE_OK) {
        code = statements_get(&source, "SELECT line FROM reflect_export(1)", &row, error);
    }
    if (code == SQLITE_OK) {
        while ((code = sqlite3_step(row)) == SQLITE_ROW) {
            buffer_add(lines, statement_text(row, 0));
            buffer_add_char(lines, '\n');
        }
        code = statement_finish(row, code, error);
    }
    statements_free(&source);
    sqlite3_close(source.db);
    return code;
}
