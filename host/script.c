#include "host/script.h"

#include "base/embedded.h"

/* NULL when it was never set. */
static const struct variable *find(const struct variables *variables, const char *name) {
    const struct variable *variable = variables ? variables->first : NULL;
    while (variable && strcmp(variable->name, name) != 0) {
        variable = variable->next;
    }
    return variable;
}

/* The newest comes first, and so hides an older one of its name. */
static void set(struct variables *variables, struct variable value) {
    struct arena *arena = &variables->arena;
    struct variable *variable = arena_alloc(arena, sizeof *variable);
    value.name = arena_copy(arena, span_of(value.name));
    value.text.data = arena_copy(arena, value.text);
    value.next = variables->first;
    if (!arena->failed) {
        *variable = value;
        variables->first = variable;
    }
}

void variables_set_text(struct variables *variables, const char *name, struct span text) {
    set(variables, (struct variable){name, text.data ? SQLITE_TEXT : SQLITE_NULL, .text = text});
}

void variables_set_int(struct variables *variables, const char *name, int64_t value) {
    set(variables, (struct variable){name, SQLITE_INTEGER, .integer = value});
}

void variables_set_null(struct variables *variables, const char *name) {
    variables_set_text(variables, name, (struct span){0});
}

struct span variables_text(const struct variables *variables, const char *name) {
    const struct variable *variable = find(variables, name);
    return variable ? variable->text : (struct span){0};
}

int64_t variables_int(const struct variables *variables, const char *name, int64_t fallback) {
    const struct variable *variable = find(variables, name);
    return variable && variable->type == SQLITE_INTEGER ? variable->integer : fallback;
}

/* The bytes of all their text. */
static size_t variables_size(const struct variables *variables) {
    size_t size = 0;
    for (const struct variable *variable = variables->first; variable; variable = variable->next) {
        size += variable->text.size;
    }
    return size;
}

void variables_free(struct variables *variables) {
    arena_free(&variables->arena);
    variables->first = NULL;
}

static int look_for_intruders(struct store *store, struct error *error) {
    int64_t is_found = 0;
    int code =
        sql_read_numbers(store->db, "SELECT reflect_intruders() NOTNULL", &is_found, 1, error);
    if (code == SQLITE_OK) {
        store->intruders = is_found ? INTRUDERS_FOUND : INTRUDERS_NONE;
    }
    return code;
}

static int bind_redacted(struct store *store, sqlite3_stmt *statement, int index, struct span text,
                         struct error *error) {
    sqlite3_stmt *row = NULL;
    int code = statements_get(&store->statements, "SELECT reflect_sanitize_json(?1)", &row, error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text64(row, 1, text.data, text.size, SQLITE_STATIC, SQLITE_UTF8);
    code = sqlite3_step(row);
    if (code == SQLITE_ROW) {
        code = sqlite3_bind_value(statement, index, sqlite3_column_value(row, 0));
    }
    return statement_finish(row, code, error);
}

static int bind_variable(struct store *store, sqlite3_stmt *statement, int index,
                         const struct variable *variable, struct error *error) {
    int code = SQLITE_OK;
    if (variable->type == SQLITE_TEXT && !sqlite3_stmt_readonly(statement)) {
        code = store->intruders == INTRUDERS_UNKNOWN ? look_for_intruders(store, error) : code;
        if (store->intruders != INTRUDERS_NONE) {
            return code == SQLITE_OK ? bind_redacted(store, statement, index, variable->text, error)
                                     : code;
        }
    }
    if (variable->type == SQLITE_TEXT) {
        code = sqlite3_bind_text64(statement, index, variable->text.data, variable->text.size,
                                   SQLITE_STATIC, SQLITE_UTF8);
    } else if (variable->type == SQLITE_INTEGER) {
        code = sqlite3_bind_int64(statement, index, variable->integer);
    }
    return code == SQLITE_OK ? code : error_from_db(error, code, store->db);
}

static int bind_variables(struct store *store, sqlite3_stmt *statement, const char *path,
                          const struct variables *variables, struct error *error) {
    int code = SQLITE_OK;
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement) && code == SQLITE_OK; i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        const struct variable *variable = name ? find(variables, name + 1) : NULL;
        code = variable ? bind_variable(store, statement, i, variable, error)
                        : error_set(error, SQLITE_RANGE, "%s: unknown parameter %s", path,
                                    name ? name : "?");
    }
    return code;
}

static int step_to_end(sqlite3_stmt *statement, row_visitor *visit, void *context,
                       struct error *error) {
    int code = SQLITE_OK;
    int visited = SQLITE_OK;
    while (visited == SQLITE_OK && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        visited = visit ? visit(context, statement, error) : SQLITE_OK;
    }
    code = statement_finish(statement, code, error);
    return visited == SQLITE_OK || visited == SQLITE_DONE ? code : visited;
}

int script_visit(struct store *store, const char *path, const struct variables *variables,
                 row_visitor *visit, void *context, struct error *error) {
    const char *sql = embedded_text(path);
    if (!sql) {
        return error_set(error, SQLITE_INTERNAL, "%s is not built in", path);
    }
    int code = variables && variables->arena.failed ? error_no_memory(error) : SQLITE_OK;
    store->work_input_size += variables ? variables_size(variables) : 0;
    while (code == SQLITE_OK && span_trim_start(span_of(sql)).size) {
        sqlite3_stmt *statement = NULL;
        code = statements_get(&store->statements, sql, &statement, error);
        if (!statement) { /* also when only comments are left */
            break;
        }
        sql += strlen(sqlite3_sql(statement));
        code = bind_variables(store, statement, path, variables, error);
        code = code == SQLITE_OK ? step_to_end(statement, visit, context, error) : code;
        sqlite3_clear_bindings(statement);
    }
    return code;
}

struct last_row {
    struct arena *arena;
    struct span text;
};

static int keep_first_column(void *context, sqlite3_stmt *row, struct error *error) {
    struct last_row *last = context;
    bool is_null = sqlite3_column_type(row, 0) == SQLITE_NULL;
    last->text = statement_text(row, 0);
    last->text.data = arena_copy(last->arena, last->text);
    return is_null || last->text.data ? SQLITE_OK : error_no_memory(error);
}

int script_result(struct store *store, const char *path, struct variables *variables,
                  struct span *result, struct error *error) {
    struct last_row last = {.arena = &variables->arena};
    int code = script_visit(store, path, variables, keep_first_column, &last, error);
    if (result) {
        *result = code == SQLITE_OK ? last.text : (struct span){0};
    }
    return code;
}
