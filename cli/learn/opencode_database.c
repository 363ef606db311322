#include "learn/opencode_database.h"

#include "host/files.h"

enum { LOCK_PATIENCE_MS = 5000 };

/* With no log beside it, nobody has the file open, and even reading it would leave two more files.
 */
static int start_query(const char *path, const char *sql, sqlite3 **db, sqlite3_stmt **query) {
    struct buffer name = {0};
    buffer_printf(&name, "%s-wal", path);
    bool is_in_use = path_exists(buffer_text(&name));
    buffer_truncate(&name, 0);
    buffer_add_text(&name, "file:");
    for (; *path; path++) {
        buffer_printf(&name, strchr("%?#", *path) ? "%%%02x" : "%c", *path);
    }
    buffer_add_text(&name, is_in_use ? "" : "?immutable=1");
    int code = name.failed
                   ? SQLITE_NOMEM
                   : sqlite3_open_v2(name.data, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    buffer_free(&name);
    code = code == SQLITE_OK ? sqlite3_busy_timeout(*db, LOCK_PATIENCE_MS) : code;
    return code == SQLITE_OK ? sqlite3_prepare_v2(*db, sql, -1, query, NULL) : code;
}

static const char *text_at(sqlite3_stmt *row, int column) {
    return (const char *)sqlite3_column_text(row, column);
}

bool opencode_list_sessions(const char *path,
                            void (*add)(void *context, const struct source *session),
                            void *context) {
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    int code =
        start_query(path,
                    "SELECT id, directory, strftime('%Y-%m-%dT%H:%M:%fZ', time_created / 1e3,"
                    " 'unixepoch') FROM session",
                    &db, &query);
    while (query && (code = sqlite3_step(query)) == SQLITE_ROW) {
        add(context, &(struct source){SOURCE_SESSION, path, text_at(query, 0), text_at(query, 1),
                                      .started_at = text_at(query, 2)});
    }
    sqlite3_finalize(query);
    sqlite3_close(db);
    return code == SQLITE_DONE;
}

int opencode_read_session(const struct source *session, struct transcript *transcript,
                          struct error *error) {
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    transcript->agent = agent_named("opencode");
    transcript_describe(transcript, session->session, session->directory, session->started_at);
    /* The inner query sorts without holding the parts' text. */
    int code =
        start_query(session->path,
                    "SELECT (SELECT data FROM part WHERE id = p.id) FROM (SELECT id FROM part"
                    " WHERE session_id = ?1 ORDER BY time_created, id LIMIT -1) p",
                    &db, &query);
    sqlite3_bind_text(query, 1, session->session, -1, SQLITE_STATIC);
    while (query && (code = sqlite3_step(query)) == SQLITE_ROW) {
        struct span record = span_of(text_at(query, 0));
        transcript_read(transcript, span_head(record, LONGEST_RECORD));
    }
    code = code == SQLITE_DONE
               ? SQLITE_OK
               : error_set(error, code, "cannot read %s: %s", session->path, sqlite3_errstr(code));
    sqlite3_finalize(query);
    sqlite3_close(db);
    return code;
}
