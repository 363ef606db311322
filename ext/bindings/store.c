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

/* reflect_store_state(): 'current', or what reflect_init would have to do. Reads only. */
static int store_state(struct sql_call *call) {
    enum schema_state state = SCHEMA_MISSING;
    int code = schema_inspect(call->session->db, &state, &call->error);
    return code == SQLITE_OK ? sql_give_text(call, span_of(schema_state_name(state))) : code;
}

/* reflect_intruders(): the triggers that would see text before it is redacted, or NULL. */
static int intruders(struct sql_call *call) {
    struct buffer names = {0};
    int code = schema_find_intruders(call->session->db, &names, &call->error);
    return names.data || names.failed ? sql_give_buffer(call, code, &names) : code;
}

static int embed_lessons(struct sql_call *call, int64_t *after_seq, int most, int *done) {
    struct statements statements = {.db = call->session->db};
    struct search search = {.session = call->session,
                            .statements = &statements,
                            .arena = &call->arena,
                            .error = &call->error};
    int code = vectors_backfill(&search, after_seq, most, done);
    statements_free(&statements);
    return code;
}

/* reflect_backfill([most]): stores the vectors that lessons lack, and gives how many. */
static int backfill(struct sql_call *call) {
    int most = call->arguments[0] ? sqlite3_value_int(call->arguments[0]) : INT_MAX;
    int64_t after_seq = 0;
    int done = 0;
    int code = embed_lessons(call, &after_seq, most, &done);
    return code == SQLITE_OK ? sql_give_int(call, done) : code;
}

/* reflect_backfill_after(seq): the same for one later lesson. Gives the seq to go on from. */
static int backfill_after(struct sql_call *call) {
    int64_t after_seq = sqlite3_value_int64(call->arguments[0]);
    int done = 0;
    int code = embed_lessons(call, &after_seq, 1, &done);
    return code == SQLITE_OK ? sql_give_int(call, after_seq) : code;
}

static const struct sql_function functions[] = {
    {"reflect_init", 0, 1, SQLITE_DIRECTONLY, init},
    {"reflect_store_state", 0, 0, SQLITE_DIRECTONLY, store_state},
    {"reflect_intruders", 0, 0, SQLITE_DIRECTONLY, intruders},
    {"reflect_backfill", 0, 1, SQLITE_DIRECTONLY, backfill},
    {"reflect_backfill_after", 1, 1, SQLITE_DIRECTONLY, backfill_after},
    {0},
};

const struct bindings store_bindings = {.functions = functions};
