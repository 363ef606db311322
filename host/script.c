#include "host/script.h"

#include "base/embedded.h"

/* NULL when it was never set. */
static const struct sql_cell *find(const struct variables *variables, const char *name) {
    for (const struct variable *variable = variables->first; variable; variable = variable->next) {
        if (strcmp(variable->name, name) == 0) {
            return &variable->value;
        }
    }
    return NULL;
}

/* The newest comes first, and so hides an older one of its name. */
static void set(struct variables *variables, const char *name, struct sql_cell value) {
    struct arena *arena = &variables->arena;
    struct variable *variable = arena_alloc(arena, sizeof *variable);
    const char *kept_name = arena_copy(arena, span_of(name));
    if (value.type == SQLITE_TEXT) {
        value.bytes.data = arena_copy(arena, value.bytes);
    }
    if (!arena->failed) {
        *variable = (struct variable){kept_name, value, variables->first};
        variables->first = variable;
    }
}

void variables_set_text(struct variables *variables, const char *name, struct span text) {
    set(variables, name,
        (struct sql_cell){.type = text.data ? SQLITE_TEXT : SQLITE_NULL, .bytes = text});
}

void variables_set_int(struct variables *variables, const char *name, int64_t value) {
    set(variables, name, (struct sql_cell){.type = SQLITE_INTEGER, .integer = value});
}

void variables_set_null(struct variables *variables, const char *name) {
    variables_set_text(variables, name, (struct span){0});
}

struct span variables_text(const struct variables *variables, const char *name) {
    const struct sql_cell *value = find(variables, name);
    return value && value->type == SQLITE_TEXT ? value->bytes : (struct span){0};
}

int64_t variables_int(const struct variables *variables, const char *name, int64_t fallback) {
    const struct sql_cell *value = find(variables, name);
    return value && value->type == SQLITE_INTEGER ? value->integer : fallback;
}

size_t variables_size(const struct variables *variables) {
    size_t size = 0;
    for (const struct variable *variable = variables->first; variable; variable = variable->next) {
        size += variable->value.type == SQLITE_TEXT ? variable->value.bytes.size : 0;
    }
    return size;
}

void variables_free(struct variables *variables) {
    arena_free(&variables->arena);
    variables->first = NULL;
}

static int bind_variables(sqlite3_stmt *statement, const char *path,
                          const struct variables *variables, struct error *error) {
    int code = SQLITE_OK;
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement) && code == SQLITE_OK; i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        const struct sql_cell *value = name && variables ? find(variables, name + 1) : NULL;
        if (!value) {
            return error_set(error, SQLITE_RANGE, "%s: unknown parameter %s", path,
                             name ? name : "?");
        }
        if (value->type == SQLITE_TEXT) {
            code = sqlite3_bind_text64(statement, i, value->bytes.data, value->bytes.size,
                                       SQLITE_STATIC, SQLITE_UTF8);
        } else if (value->type == SQLITE_INTEGER) {
            code = sqlite3_bind_int64(statement, i, value->integer);
        }
    }
    return code == SQLITE_OK ? code : error_from_db(error, code, sqlite3_db_handle(statement));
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
        code = bind_variables(statement, path, variables, error);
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

static int bind_parameters(sqlite3_stmt *statement, const struct variables *variables) {
    int code = SQLITE_OK;
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement) && code == SQLITE_OK; i++) {
        const struct sql_cell *value =
            find(variables, sqlite3_bind_parameter_name(statement, i) + 1);
        if (!value) {
            continue;
        }
        if (value->type == SQLITE_TEXT) {
            code = sqlite3_bind_text64(statement, i, value->bytes.data, value->bytes.size,
                                       SQLITE_STATIC, SQLITE_UTF8);
        } else if (value->type == SQLITE_INTEGER) {
            code = sqlite3_bind_int64(statement, i, value->integer);
        } else if (value->type == SQLITE_FLOAT) {
            code = sqlite3_bind_double(statement, i, value->real);
        }
    }
    return code;
}

static void keep_columns(sqlite3_stmt *row, struct variables *variables) {
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        int type = sqlite3_column_type(row, i);
        if (!name) {
            variables->arena.failed = true;
        } else if (type == SQLITE_INTEGER) {
            variables_set_int(variables, name, sqlite3_column_int64(row, i));
        } else if (type == SQLITE_FLOAT) {
            set(variables, name,
                (struct sql_cell){.type = SQLITE_FLOAT, .real = sqlite3_column_double(row, i)});
        } else {
            struct span text = statement_text(row, i);
            variables->arena.failed |= type == SQLITE_TEXT && !text.data;
            variables_set_text(variables, name, text);
        }
    }
}

static int run_statement(sqlite3_stmt *statement, struct variables *variables,
                         struct error *error) {
    int code = bind_parameters(statement, variables);
    if (code == SQLITE_OK) {
        code = sqlite3_step(statement);
    }
    if (code == SQLITE_ROW) {
        keep_columns(statement, variables);
    }
    code = statement_finish(statement, code, error);
    sqlite3_clear_bindings(statement);
    const char *refusal = variables_text(variables, "refusal").data;
    return code == SQLITE_OK && refusal ? error_set(error, SQLITE_ERROR, "%s", refusal) : code;
}

int script_run(struct store *store, const char *path, struct variables *variables,
               struct error *error) {
    const char *sql = embedded_text(path);
    if (!sql) {
        return error_set(error, SQLITE_INTERNAL, "%s is not built in", path);
    }
    int code = SQLITE_OK;
    while (code == SQLITE_OK && !variables->arena.failed && *sql) {
        sqlite3_stmt *statement = NULL;
        code = statements_get(&store->statements, sql, &statement, error);
        if (code != SQLITE_OK || !statement) { /* none when only blanks and comments are left */
            break;
        }
        sql += strlen(sqlite3_sql(statement));
        code = run_statement(statement, variables, error);
        const char *included = variables_text(variables, "include").data;
        if (code == SQLITE_OK && included) {
            variables_set_text(variables, "include", (struct span){0});
            code = script_run(store, included, variables, error);
        }
    }
    return variables->arena.failed ? error_no_memory(error) : code;
}
