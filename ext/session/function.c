/* Scalar functions, and the values that all bindings take and give. */
#include "session/binding.h"
#include "session/rows.h"

enum { JSON_SUBTYPE = 'J' };

struct registration {
    struct session *session;
    const struct sql_function *function;
};

struct span sql_text(struct sql_call *call, int index) {
    sqlite3_value *value = call->arguments[index];
    if (!value) {
        return (struct span){0};
    }
    const char *text = (const char *)sqlite3_value_text(value);
    if (!text) {
        call->arena.failed = true;
        return span_of("");
    }
    return (struct span){text, (size_t)sqlite3_value_bytes(value)};
}

void sql_cell_give(const struct sql_cell *cell, sqlite3_context *context) {
    switch (cell->type) {
    case SQLITE_INTEGER:
        sqlite3_result_int64(context, cell->integer);
        break;
    case SQLITE_FLOAT:
        sqlite3_result_double(context, cell->real);
        break;
    case SQLITE_TEXT:
        sqlite3_result_text64(context, cell->bytes.data, cell->bytes.size, SQLITE_TRANSIENT,
                              SQLITE_UTF8);
        break;
    case SQLITE_BLOB:
        sqlite3_result_blob64(context, cell->bytes.data, cell->bytes.size, SQLITE_TRANSIENT);
        break;
    default:
        sqlite3_result_null(context);
    }
}

static int give(struct sql_call *call, struct sql_cell cell) {
    struct sql_rows *rows = call->rows;
    if (!rows) {
        sql_cell_give(&cell, call->context);
        return SQLITE_OK;
    }
    if (cell.type == SQLITE_TEXT || cell.type == SQLITE_BLOB) {
        cell.bytes.data = arena_copy(&rows->arena, cell.bytes);
    }
    struct sql_cell *cells = arena_extend(&rows->arena, rows->cells, rows->count, sizeof cell);
    if (rows->arena.failed) {
        return error_no_memory(&call->error);
    }
    rows->cells = cells;
    cells[rows->count++] = cell;
    return SQLITE_OK;
}

int sql_give_null(struct sql_call *call) {
    return give(call, (struct sql_cell){.type = SQLITE_NULL});
}

int sql_give_int(struct sql_call *call, int64_t value) {
    return give(call, (struct sql_cell){.type = SQLITE_INTEGER, .integer = value});
}

int sql_give_position(struct sql_call *call, int position) {
    return position ? sql_give_int(call, position) : sql_give_null(call);
}

int sql_give_real(struct sql_call *call, double value) {
    return give(call, (struct sql_cell){.type = SQLITE_FLOAT, .real = value});
}

int sql_give_text(struct sql_call *call, struct span text) {
    return give(call,
                (struct sql_cell){.type = text.data ? SQLITE_TEXT : SQLITE_NULL, .bytes = text});
}

int sql_give_blob(struct sql_call *call, struct span bytes) {
    return give(call,
                (struct sql_cell){.type = bytes.data ? SQLITE_BLOB : SQLITE_NULL, .bytes = bytes});
}

int sql_give_buffer(struct sql_call *call, int code, struct buffer *text) {
    if (text->failed) {
        call->arena.failed = true;
        code = error_no_memory(&call->error);
    } else if (code == SQLITE_OK) {
        code = sql_give_text(call, buffer_span(text));
    }
    buffer_free(text);
    return code;
}

int sql_give_json(struct sql_call *call, int code, struct buffer *json) {
    code = sql_give_buffer(call, code, json);
    if (code == SQLITE_OK && call->context) {
        sqlite3_result_subtype(call->context, JSON_SUBTYPE);
    }
    return code;
}

static void invoke(sqlite3_context *context, int count, sqlite3_value **values) {
    const struct registration *registration = sqlite3_user_data(context);
    struct sql_call call; /* not zeroed whole: the message is large and calls are many */
    memset(call.arguments, 0, sizeof call.arguments);
    call.session = registration->session;
    call.arena = (struct arena){0};
    call.error.message[0] = '\0';
    call.context = context;
    call.statements = NULL;
    call.rows = NULL;
    for (int i = 0; i < count; i++) {
        if (sqlite3_value_type(values[i]) != SQLITE_NULL ||
            sqlite3_value_pointer(values[i], "reflect_config")) {
            call.arguments[i] = values[i];
        } else if (i < registration->function->required) {
            return;
        }
    }

    int code = registration->function->call(&call);
    if (code == SQLITE_NOMEM || call.arena.failed) {
        sqlite3_result_error_nomem(context);
    } else if (code != SQLITE_OK) {
        sqlite3_result_error(context, call.error.message, -1);
        sqlite3_result_error_code(context, code);
    }
    arena_free(&call.arena);
}

static void unregister(void *pointer) {
    struct registration *registration = pointer;
    session_release(registration->session);
    sqlite3_free(registration);
}

int sql_register_function(struct session *session, const struct sql_function *function) {
    int code = SQLITE_OK;
    for (int count = function->required; count <= function->most && code == SQLITE_OK; count++) {
        struct registration *registration = sqlite3_malloc(sizeof *registration);
        if (!registration) {
            return SQLITE_NOMEM;
        }
        *registration = (struct registration){session, function};
        session->references++;
        code = sqlite3_create_function_v2(session->db, function->name, count,
                                          SQLITE_UTF8 | function->flags, registration, invoke, NULL,
                                          NULL, unregister);
    }
    return code;
}
