#include "recall/personal.h"

#include "recall/sketches.h"

#include <unistd.h>

enum { BUSY_MILLISECONDS = 200 };

static void disconnect(struct personal *personal) {
    statements_free(&personal->statements);
    sqlite3_close(personal->statements.db);
    personal->statements = (struct statements){0};
}

void personal_free(struct personal *personal) {
    if (personal) {
        disconnect(personal);
        sketches_free(personal->sketches);
        sqlite3_free(personal);
    }
}

int personal_use(struct session *session, const char *path, struct error *error) {
    size_t size = path ? strlen(path) + 1 : 0;
    struct personal *personal = path ? sqlite3_malloc64(sizeof *personal + size) : NULL;
    if (path && !personal) {
        return error_no_memory(error);
    }
    if (personal) {
        *personal = (struct personal){0};
        memcpy(personal->path, path, size);
    }
    personal_free(session->personal);
    session->personal = personal;
    return SQLITE_OK;
}

static int connect_to(struct personal *personal, struct error *error) {
    sqlite3 **db = &personal->statements.db;
    fts5_api *api = NULL;
    int code = sqlite3_open_v2(personal->path, db, SQLITE_OPEN_READONLY, NULL);
    if (code == SQLITE_OK) {
        sqlite3_busy_timeout(*db, BUSY_MILLISECONDS);
        code = sql_execute(*db, "SELECT 1 FROM lesson_cues LIMIT 1", error);
    }
    code = code == SQLITE_OK ? fts5_interface(*db, &api, error) : code;
    return code == SQLITE_OK ? shortlist_register(api, error) : code;
}

const struct search *search_next_store(const struct search *search) {
    struct personal *personal = search->session->personal;
    if (search_is_personal(search) || !personal || access(personal->path, R_OK) != 0) {
        return NULL;
    }
    personal->fault.message[0] = '\0';
    int code = personal->statements.db ? SQLITE_OK : connect_to(personal, &personal->fault);
    if (code != SQLITE_OK) {
        error_set(&personal->fault, code, "%s: %s", personal->path,
                  sqlite3_errmsg(personal->statements.db));
        disconnect(personal);
        search->arena->failed = search->arena->failed || code == SQLITE_NOMEM;
        return NULL;
    }
    struct search *next = arena_alloc(search->arena, sizeof *next);
    if (next) {
        *next = *search;
        next->statements = &personal->statements;
    }
    return next;
}
