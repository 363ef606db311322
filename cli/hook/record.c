#include "hook/record.h"

#include "base/shell.h"
#include "hook/faults.h"
#include "hook/reminders.h"
#include "host/files.h"
#include "host/process.h"

#include <unistd.h>

enum { HOOK_PATIENCE_MS = 300, DETACHED_PATIENCE_MS = 30000 };

/* Columns of prepared_runs, and the values of its last. */
enum { PLAN_GONE = 15, PLAN_NOTES = 22, PLAN_IMPORTANCE, PLAN_COLUMNS };
enum importance { CHANGES_NOTHING, ONLY_COUNTS, MUST_BE_KEPT };

static const char insert_sql[] =
    "INSERT INTO prepared_runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)";

/* A run on its way into the store. Its plan is made without the write lock, and made again under
 * the lock only if the store has changed meanwhile. */
struct recording {
    struct variables variables;
    sqlite3_value *plan[PLAN_COLUMNS];
    const struct store *planned_in;
    unsigned data_version;
};

/* A script may have run `reflect run`, whose notes quote errors. */
static struct span without_own_lines(struct arena *arena, struct span output) {
    if (!span_has(output, OWN_LINE_PREFIX)) {
        return output;
    }
    struct buffer kept = {0};
    while (output.size) {
        struct span line = span_take_until(&output, '\n');
        if (!span_starts(line, OWN_LINE_PREFIX)) {
            buffer_add(&kept, line);
            buffer_add_char(&kept, '\n');
        }
    }
    return arena_take(arena, &kept);
}

/* An agent whose shell keeps its folder tells where a command ended, which is past a `cd` that the
 * line begins with. */
static const char *starting_folder(struct arena *arena, const struct finished_command *command) {
    const char *real = command->directory ? path_real(arena, command->directory) : NULL;
    struct span line = command->command;
    if (!real || !span_starts(span_trim_start(line), "cd ")) {
        return real ? real : command->directory;
    }
    line = span_of(arena_copy(arena, line));
    struct simple_command first = shell_take_command(arena, &line);
    struct span entered = span_of(first.count == 2 ? first.words[1] : "");
    span_take(&entered, "./");
    entered.size -= span_ends(entered, "/");
    struct span folder = span_of(real);
    struct span start = span_head(folder, folder.size - entered.size - 1);
    bool has_entered = entered.size && entered.size < folder.size && real[start.size] == '/' &&
                       span_same(span_from(folder, start.size + 1), entered) &&
                       !path_exists(path_join(arena, real, first.words[1]));
    return has_entered ? arena_copy(arena, start) : real;
}

static void start_recording(struct recording *recording, const struct finished_command *command,
                            const char *audience) {
    struct variables *variables = &recording->variables;
    struct arena *arena = &variables->arena;
    variables_set_text(variables, "command", command->command);
    variables_set_text(variables, "output", without_own_lines(arena, command->output));
    variables_set_text(variables, "report", command->report);
    variables_set_text(variables, "directory", span_of(starting_folder(arena, command)));
    variables_set_text(variables, "conversation", span_of(command->conversation));
    variables_set_text(variables, "key", span_of(command->key));
    variables_set_text(variables, "time", span_of(command->time));
    variables_set_text(variables, "audience", span_of(audience));
    variables_set_int(variables, "cut", command->is_cut);
    if (command->ending.has_exit_code) {
        variables_set_int(variables, "exit_code", command->ending.exit_code);
    } else {
        variables_set_null(variables, "exit_code");
    }
}

static void drop_plan(struct recording *recording) {
    for (size_t i = 0; i < PLAN_COLUMNS; i++) {
        sqlite3_value_free(recording->plan[i]);
        recording->plan[i] = NULL;
    }
    recording->planned_in = NULL;
}

static void end_recording(struct recording *recording) {
    drop_plan(recording);
    variables_free(&recording->variables);
}

static int keep_plan(void *context, sqlite3_stmt *row, struct error *error) {
    struct recording *recording = context;
    for (int i = 0; i < PLAN_COLUMNS; i++) {
        if (!(recording->plan[i] = sqlite3_value_dup(sqlite3_column_value(row, i)))) {
            return error_no_memory(error);
        }
    }
    return SQLITE_DONE;
}

static unsigned data_version(const struct store *store) {
    unsigned version = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_DATA_VERSION, &version);
    return version;
}

static int make_plan(struct store *store, void *context, struct error *error) {
    struct recording *recording = context;
    drop_plan(recording);
    int code = script_visit(store, "sql/hook/after_command.sql", &recording->variables, keep_plan,
                            recording, error);
    recording->planned_in = code == SQLITE_OK ? store : NULL;
    recording->data_version = data_version(store);
    return code;
}

static enum importance importance_of(const struct recording *recording) {
    sqlite3_value *importance = recording->plan[PLAN_IMPORTANCE];
    return importance ? (enum importance)sqlite3_value_int(importance) : CHANGES_NOTHING;
}

static struct span planned_text(const struct recording *recording, int column) {
    sqlite3_value *value = recording->plan[column];
    return span_of(value ? (const char *)sqlite3_value_text(value) : NULL);
}

static int write_plan(struct store *store, void *context, struct error *error) {
    struct recording *recording = context;
    bool is_current =
        recording->planned_in == store && recording->data_version == data_version(store);
    int code = is_current ? SQLITE_OK : make_plan(store, recording, error);
    sqlite3_stmt *insert = NULL;
    if (code != SQLITE_OK || importance_of(recording) == CHANGES_NOTHING) {
        return code;
    }
    code = statements_get(&store->statements, insert_sql, &insert, error);
    for (int i = 0; code == SQLITE_OK && i < PLAN_COLUMNS; i++) {
        code = sqlite3_bind_value(insert, i + 1, recording->plan[i]);
    }
    return code == SQLITE_OK ? statement_finish(insert, sqlite3_step(insert), error) : code;
}

/* The last connection to close copies the write-ahead log into the file, and waits for the disk
 * twice. A later process can do that instead. */
static void leave_log(struct workspace *workspace, bool leaves) {
    if (workspace->file.db) {
        sqlite3_db_config(workspace->file.db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves, NULL);
    }
}

/* Reads, and leaves the store's files as they were. */
static int read_store(struct workspace *workspace, store_work *work, void *context,
                      struct error *error) {
    struct buffer log = {0};
    buffer_printf(&log, "%s-wal", workspace->place.store);
    bool had_log = path_exists(buffer_text(&log));
    buffer_free(&log);
    int code = workspace_transact(workspace, ACCESS_READ, work, context, error);
    leave_log(workspace, had_log);
    return code;
}

/* A connection must not cross a fork, so the child opens its own. */
static void write_in_background(struct workspace *workspace, struct recording *recording) {
    store_close(&workspace->file);
    if (!process_fork_detached()) {
        return;
    }
    struct error error;
    drop_plan(recording);
    workspace->patience_ms = DETACHED_PATIENCE_MS;
    int code = workspace_transact(workspace, ACCESS_UNSYNCED, write_plan, recording, &error);
    if (code != SQLITE_OK) {
        error_set(&error, code, "a run was lost: %s", error.message);
        fault_log_add(error.message);
    }
    store_close(&workspace->file);
    _exit(0);
}

static int write_run(struct workspace *workspace, struct recording *recording, bool is_for_person,
                     struct error *error) {
    bool only_counts = importance_of(recording) == ONLY_COUNTS;
    if (workspace->file.db) { /* so that the lock is not held while this is compiled */
        sqlite3_stmt *insert = NULL;
        statements_get(&workspace->file.statements, insert_sql, &insert, error);
        workspace->file.patience_ms = only_counts ? 0 : workspace->patience_ms;
    }
    int code = workspace_transact(workspace, ACCESS_UNSYNCED, write_plan, recording, error);
    if ((code & 0xff) == SQLITE_BUSY && only_counts) {
        return SQLITE_OK;
    }
    if ((code & 0xff) == SQLITE_BUSY) {
        write_in_background(workspace, recording);
    } else if (is_for_person || planned_text(recording, PLAN_GONE).size > strlen("[]")) {
        leave_log(workspace, false);
    }
    return code;
}

int record_command(struct workspace *workspace, const struct finished_command *command,
                   struct buffer *notes, struct error *error) {
    struct recording recording = {0};
    const char *hook_audience = command->is_late ? "nobody" : "agent";
    start_recording(&recording, command, command->is_for_person ? "person" : hook_audience);
    workspace->patience_ms = command->is_for_person ? workspace->patience_ms : HOOK_PATIENCE_MS;
    int code = read_store(workspace, make_plan, &recording, error);
    if ((code & 0xff) == SQLITE_BUSY) { /* the store is being created or migrated */
        write_in_background(workspace, &recording);
    } else if (code == SQLITE_OK && importance_of(&recording) != CHANGES_NOTHING) {
        code = write_run(workspace, &recording, command->is_for_person, error);
    }
    add_own_lines(notes, planned_text(&recording, PLAN_NOTES));
    end_recording(&recording);
    return code;
}

int record_past_command(struct store *store, const struct finished_command *command,
                        struct error *error) {
    struct recording recording = {0};
    start_recording(&recording, command, "nobody");
    int code = write_plan(store, &recording, error);
    end_recording(&recording);
    return code;
}

struct question {
    const char *script;
    struct variables variables;
    struct span answer;
};

static int ask(struct store *store, void *context, struct error *error) {
    struct question *question = context;
    return script_result(store, question->script, &question->variables, &question->answer, error);
}

int record_start(struct workspace *workspace, struct buffer *notes, struct error *error) {
    struct question question = {.script = "sql/hook/start.sql"};
    int code = read_store(workspace, ask, &question, error);
    add_own_lines(notes, question.answer);
    variables_free(&question.variables);
    return code;
}

int record_context_dropped(struct workspace *workspace, const char *conversation,
                           struct error *error) {
    struct question question = {.script = "sql/hook/context_dropped.sql"};
    variables_set_text(&question.variables, "conversation", span_of(conversation));
    int code = workspace_transact(workspace, ACCESS_UNSYNCED, ask, &question, error);
    variables_free(&question.variables);
    return code;
}

int record_edit(struct workspace *workspace, struct error *error) {
    struct question question = {.script = "sql/hook/edit_matters.sql"};
    int code = path_exists(workspace->place.store) ? read_store(workspace, ask, &question, error)
                                                   : SQLITE_OK;
    if (code == SQLITE_OK && question.answer.data) {
        question.script = "sql/hook/edited.sql";
        code = workspace_transact(workspace, ACCESS_UNSYNCED, ask, &question, error);
    }
    variables_free(&question.variables);
    return code;
}

int record_past_edit(struct store *store, struct error *error) {
    return script_visit(store, "sql/hook/edited.sql", NULL, NULL, NULL, error);
}
