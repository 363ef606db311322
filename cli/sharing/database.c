#include "sharing/database.h"

#include "base/embedded.h"
#include "base/json.h"
#include "host/files.h"
#include "host/query_rows.h"
#include "sharing/outgoing.h"
#include "store/schema.h"

#include <errno.h>
#include <unistd.h>

bool is_database(FILE *file) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    return pread(fileno(file), start, sizeof start, 0) == (ssize_t)sizeof start &&
           memcmp(start, magic, sizeof magic) == 0;
}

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

static int distrust(struct store *source, struct error *error) {
    static const int settings[][2] = {
        {SQLITE_DBCONFIG_DEFENSIVE, 1},        {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
        {SQLITE_DBCONFIG_ENABLE_VIEW, 0},      {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
        {SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        sqlite3_db_config(source->db, settings[i][0], settings[i][1], NULL);
    }
    sqlite3_drop_modules(source->db, NULL);
    return store_execute(source, "PRAGMA cell_size_check = ON", error);
}

static int open_source(struct store *source, const char *given_path, struct error *error) {
    struct arena arena = {0};
    const char *path = path_real(&arena, given_path);
    if (!path) {
        arena_free(&arena);
        return error_set(error, SQLITE_CANTOPEN, "%s", strerror(errno));
    }
    const struct way *way = way_to_read(&arena, path);
    const char *uri = uri_of(&arena, path, way);
    int code = arena.failed ? SQLITE_NOMEM
                            : sqlite3_open_v2(uri, &source->db,
                                              SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    arena_free(&arena);
    if (code != SQLITE_OK) {
        return error_from_db(error, code, source->db);
    }
    source->statements.db = source->db;
    sqlite3_busy_timeout(source->db, STORE_PATIENCE_MS);
    code = store_execute(source, way->setup, error);
    code = code == SQLITE_OK ? distrust(source, error) : code;
    code = code == SQLITE_OK ? session_attach(source->db, &source->session, error) : code;
    return code == SQLITE_OK ? store_execute(source, "BEGIN", error) : code;
}

static int read_schema(struct store *source, struct error *error) {
    enum schema_state state = SCHEMA_MISSING;
    int code = schema_inspect(source->db, &state, error);
    if (code == SQLITE_OK && (state == SCHEMA_MISSING || state == SCHEMA_FOREIGN)) {
        return error_set(error, SQLITE_MISMATCH, "a SQLite database, but not a reflect store");
    }
    if (code == SQLITE_OK && state == SCHEMA_FROM_0_1) {
        code = store_execute(source, embedded_text("sql/sharing/from-0.1.sql"), error);
    }
    return code == SQLITE_OK ? outgoing_prepare(source, true, error) : code;
}

/* A database has no line numbers, so an error names the lesson. */
static int stage_row(void *stage, sqlite3_stmt *row, struct error *error) {
    struct span line = statement_text(row, 0);
    struct error cause;
    int code = stage_line(stage, line, &cause);
    if (code != SQLITE_OK) {
        struct arena arena = {0};
        struct json *object = NULL;
        json_parse(&arena, line, &object, error);
        const char *id = json_text(json_member(object, "id"));
        error_set(error, code, "lesson %.100s: %s", id ? id : "without an id", cause.message);
        arena_free(&arena);
    }
    return code;
}

int stage_database(struct stage *stage, const char *path, struct error *error) {
    struct store source = {0};
    int code = open_source(&source, path, error);
    if (code == SQLITE_OK) {
        progress_follow(stage->progress, source.db);
        code = read_schema(&source, error);
    }
    if (code == SQLITE_OK) {
        code = visit_rows(&source, "sql/sharing/lines.sql", NULL, stage_row, stage, error);
    }
    store_close(&source);
    return code;
}
