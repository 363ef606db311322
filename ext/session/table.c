/* The one virtual table behind every table function. A call makes all its rows at once, so the
 * code that makes them knows nothing of cursors. */
#include "session/attached.h"
#include "session/binding.h"
#include "session/rows.h"

struct registration {
    struct session *session;
    const struct sql_table *definition;
};

struct table {
    sqlite3_vtab base;
    struct session *session;
    const struct sql_table *definition;
    int column_count;
    struct statements statements;
    bool is_running;
};

struct cursor {
    sqlite3_vtab_cursor base;
    sqlite3_value *arguments[SQL_MAX_ARGUMENTS];
    struct sql_rows rows;
    size_t first_cell; /* of the current row */
};

static int fail(struct table *table, int code, const char *message) {
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s", message);
    return code;
}

static int declare(sqlite3 *db, const struct sql_table *definition) {
    struct buffer sql = {0};
    buffer_printf(&sql, "CREATE TABLE x(%s", definition->columns);
    for (struct span rest = span_of(definition->arguments); rest.size;) {
        struct span name = span_take_until(&rest, ',');
        buffer_printf(&sql, ",%.*s HIDDEN", SPAN_FORMAT(name));
    }
    buffer_add_char(&sql, ')');
    int code = sql.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(db, sql.data);
    buffer_free(&sql);
    return code == SQLITE_OK ? sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS) : code;
}

static int table_connect(sqlite3 *db, void *pointer, int count, const char *const *words,
                         sqlite3_vtab **result, char **message) {
    (void)count, (void)words, (void)message;
    const struct registration *registration = pointer;
    int code = declare(db, registration->definition);
    if (code != SQLITE_OK) {
        return code;
    }
    struct table *table = sqlite3_malloc(sizeof *table);
    if (!table) {
        return SQLITE_NOMEM;
    }
    *table = (struct table){.session = registration->session,
                            .definition = registration->definition,
                            .statements = {.db = db}};
    for (struct span rest = span_of(table->definition->columns); rest.size;) {
        span_take_until(&rest, ',');
        table->column_count++;
    }
    *result = &table->base;
    return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *base) {
    statements_free(&((struct table *)base)->statements);
    sqlite3_free(base);
    return SQLITE_OK;
}

/* The plan's number has a bit for each argument given. */
static int table_best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
    struct table *table = (struct table *)base;
    int constraint_of[SQL_MAX_ARGUMENTS] = {0};
    int offered = 0;
    int usable = 0;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        int argument = constraint->iColumn - table->column_count;
        if (argument >= 0 && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
            offered |= 1 << argument;
            if (constraint->usable) {
                usable |= 1 << argument;
                constraint_of[argument] = i;
            }
        }
    }
    int required = (1 << table->definition->required) - 1;
    if ((offered & required) != required) {
        struct error error;
        error_set(&error, SQLITE_ERROR, "%s(%s) needs its first %d argument(s)",
                  table->definition->name, table->definition->arguments,
                  table->definition->required);
        return fail(table, SQLITE_ERROR, error.message);
    }
    if (usable != offered) {
        return SQLITE_CONSTRAINT; /* a join order in which an argument is not known yet */
    }
    for (int argument = 0, position = 1; argument < SQL_MAX_ARGUMENTS; argument++) {
        if (usable & 1 << argument) {
            info->aConstraintUsage[constraint_of[argument]].argvIndex = position++;
            info->aConstraintUsage[constraint_of[argument]].omit = 1;
        }
    }
    info->idxNum = usable;
    info->estimatedCost = 10;
    info->estimatedRows = 5;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
    (void)base;
    struct cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor) {
        return SQLITE_NOMEM;
    }
    *cursor = (struct cursor){0};
    *result = &cursor->base;
    return SQLITE_OK;
}

static void cursor_clear(struct cursor *cursor) {
    for (int i = 0; i < SQL_MAX_ARGUMENTS; i++) {
        sqlite3_value_free(cursor->arguments[i]);
    }
    arena_free(&cursor->rows.arena);
    *cursor = (struct cursor){.base = cursor->base};
}

static int cursor_close(sqlite3_vtab_cursor *base) {
    cursor_clear((struct cursor *)base);
    sqlite3_free(base);
    return SQLITE_OK;
}

static int run(struct table *table, struct sql_call *call) {
    if (table->is_running) { /* only a store with a doctored schema gets here */
        return error_set(&call->error, SQLITE_ERROR, "%s calls itself", table->definition->name);
    }
    int code = refuse_attached_write(table->session->db, &call->error);
    table->is_running = true;
    code = code == SQLITE_OK ? table->definition->call(call) : code;
    table->is_running = false;
    if (code != SQLITE_OK) { /* a kept statement that names this table would keep it alive */
        statements_free(&table->statements);
    }
    return call->arena.failed || call->rows->arena.failed ? error_no_memory(&call->error) : code;
}

static int cursor_filter(sqlite3_vtab_cursor *base, int given, const char *plan, int count,
                         sqlite3_value **values) {
    (void)plan, (void)count;
    struct cursor *cursor = (struct cursor *)base;
    struct table *table = (struct table *)base->pVtab;
    cursor_clear(cursor);
    struct sql_call call = {
        .session = table->session, .statements = &table->statements, .rows = &cursor->rows};
    for (int i = 0; i < SQL_MAX_ARGUMENTS; i++) {
        sqlite3_value *value = given & 1 << i ? *values++ : NULL;
        if (value && sqlite3_value_type(value) != SQLITE_NULL) {
            call.arguments[i] = value;
            cursor->arguments[i] = sqlite3_value_dup(value);
            if (!cursor->arguments[i]) {
                return SQLITE_NOMEM;
            }
        } else if (i < table->definition->required) {
            return SQLITE_OK;
        }
    }
    int code = run(table, &call);
    arena_free(&call.arena);
    return code == SQLITE_OK ? code : fail(table, code, call.error.message);
}

static size_t row_width(const sqlite3_vtab_cursor *base) {
    return (size_t)((const struct table *)base->pVtab)->column_count;
}

static int cursor_next(sqlite3_vtab_cursor *base) {
    ((struct cursor *)base)->first_cell += row_width(base);
    return SQLITE_OK;
}

static int cursor_eof(sqlite3_vtab_cursor *base) {
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->first_cell + row_width(base) > cursor->rows.count;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index) {
    const struct cursor *cursor = (struct cursor *)base;
    size_t column = (size_t)index;
    if (column < row_width(base)) {
        sql_cell_give(&cursor->rows.cells[cursor->first_cell + column], context);
    } else if (cursor->arguments[column - row_width(base)]) {
        sqlite3_result_value(context, cursor->arguments[column - row_width(base)]);
    }
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)(((struct cursor *)base)->first_cell / row_width(base)) + 1;
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = table_connect,
    .xBestIndex = table_best_index,
    .xDisconnect = table_disconnect,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_filter,
    .xNext = cursor_next,
    .xEof = cursor_eof,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};

static void unregister(void *pointer) {
    struct registration *registration = pointer;
    session_release(registration->session);
    sqlite3_free(registration);
}

int sql_register_table(struct session *session, const struct sql_table *table) {
    struct registration *registration = sqlite3_malloc(sizeof *registration);
    if (!registration) {
        return SQLITE_NOMEM;
    }
    *registration = (struct registration){session, table};
    session->references++;
    return sqlite3_create_module_v2(session->db, table->name, &module, registration, unregister);
}
