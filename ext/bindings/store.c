/* SQL functions that create and maintain a store. */
#include "recall/vectors.h"
#include "session/binding.h"
#include "store/schema.h"

#include <limits.h>

/* reflect_init(['alongside']): creates or migrates the schema, and gives its version. */
static int init(struct sql_call *call) {
    struct span mode = sql_text(call, 0);
    if (mode.data && !span_is(mode, "alongside")) {
        return error_set(&call->error, SQLITE_ERROR, "reflect_init takes nothing, or 'alongside'");
    }
    sqlite3 *db = call->session->db;
    bool is_in_memory = !span_of(sqlite3_db_filename(db, "main")).size;
    int code = schema_update(db, mode.data || is_in_memory, &call->error);
    return code == SQLITE_OK ? sql_give_int(call, SCHEMA_VERSION) : code;
}

/* reflect_backfill([most]): stores the vectors that lessons lack, and gives how many. */
static int backfill(struct sql_call *call) {
    struct statements statements = {.db = call->session->db};
    struct search search = {call->session, &statements, &call->arena, &call->error};
    int most = call->arguments[0] ? sqlite3_value_int(call->arguments[0]) : INT_MAX;
    int64_t after_seq = 0;
    int done = 0;
    int code = vectors_backfill(&search, &after_seq, most, &done);
    statements_free(&statements);
    return code == SQLITE_OK ? sql_give_int(call, done) : code;
}

static const struct sql_function functions[] = {
    {"reflect_init", 0, 1, SQLITE_DIRECTONLY, init},
    {"reflect_backfill", 0, 1, SQLITE_DIRECTONLY, backfill},
    {0},
};

const struct bindings store_bindings = {.functions = functions};
