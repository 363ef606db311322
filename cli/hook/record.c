#include "hook/record.h"

#include "base/utf8.h"
#include "host/files.h"
#include "incidents/changes.h"

enum { SHORT_LOG_PAGES = 200 };

/* The last connection to close copies the write-ahead log into the file, and waits for the disk
 * twice. This leaves that to a later process. */
static void keep_log_at_close(struct store *store) {
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

void add_notes(struct buffer *notes, const struct variables *variables) {
    for (struct span rest = variables_text(variables, "result"); rest.size;) {
        struct span line = span_take_until(&rest, '\n');
        if (line.size) {
            buffer_add_text(notes, notes->size ? "\n" OWN_LINE_PREFIX : OWN_LINE_PREFIX);
            utf8_add_printable(notes, line);
        }
    }
}

static bool has_log(struct arena *arena, const char *store) {
    struct buffer path = {0};
    buffer_printf(&path, "%s-wal", store);
    return path_exists(arena_take(arena, &path).data);
}

/* Only reads, and so neither waits for a writer nor migrates, and leaves the files as they were. */
static int closes_any(struct workspace *workspace, struct arena *arena, struct run *run,
                      bool *closes, struct error *error) {
    const struct place *place = &workspace->place;
    struct store store;
    struct span gone = {0};
    bool had_log = has_log(arena, place->store);
    int code = store_open(&store, place->store, error);
    if (code == SQLITE_OK && had_log) {
        keep_log_at_close(&store);
    }
    if (code == SQLITE_OK) {
        store.patience_ms = workspace->patience_ms ? workspace->patience_ms : store.patience_ms;
        code = session_set_project(store.session, place->root, place->checkout, error);
    }
    if (code == SQLITE_OK) {
        struct search search = {store.session, &store.statements, arena, error};
        code = incidents_find_gone(&search, run, NULL, &gone);
    }
    *closes = code == SQLITE_OK && !span_is(gone, "[]");
    store_explain(&store, place->store, code, error);
    store_close(&store);
    return code == SQLITE_ERROR ? SQLITE_OK : code; /* a store from 0.1 has no incidents */
}

int write_lightly(struct workspace *workspace, const char *script, struct variables *variables,
                  bool is_awaited, struct error *error) {
    struct store *store = NULL;
    int code = workspace_open(workspace, ACCESS_CREATE, &store, error);
    if (code != SQLITE_OK) {
        return code;
    }
    code = store_begin(store, false, error);
    if (code == SQLITE_OK) {
        store_limit_work(store, variables_size(variables));
        code = script_run(store, script, variables, error);
        code = store_end(store, code, error);
        if (is_awaited && store->log_pages < SHORT_LOG_PAGES) {
            keep_log_at_close(store);
        }
        store_trim_log(store);
    }
    return workspace_check(workspace, code, error);
}

int record_run(struct workspace *workspace, const struct run_input *input, struct caller caller,
               struct buffer *notes, struct error *error) {
    struct variables variables = {0};
    struct classifier *classifier = NULL;
    struct run run;
    int code = workspace_classifier(workspace, &classifier, error);
    if (code == SQLITE_OK) {
        code = run_read(&variables.arena, &workspace->config, classifier, input, &run, error);
    }
    bool matters = code == SQLITE_OK && run_has_own_errors(&run);
    bool has_store = path_exists(workspace->place.store);
    bool is_awaited = matters && has_store && caller.is_hook;
    if (code == SQLITE_OK && !matters && run.line.count && !run.is_interrupted && has_store) {
        code = closes_any(workspace, &variables.arena, &run, &matters, error);
    }
    if (matters) {
        variables_set_text(&variables, "command", input->command);
        variables_set_text(&variables, "directory", span_of(input->directory));
        variables_set_text(&variables, "output", run.tail);
        variables_set_text(&variables, "report", run.report->source);
        variables_set_text(&variables, "conversation", span_of(caller.conversation));
        variables_set_text(&variables, "key", span_of(caller.key));
        if (input->ending.has_exit_code) {
            variables_set_int(&variables, "exit_code", input->ending.exit_code);
        }
        code =
            write_lightly(workspace, "sql/hook/after_command.sql", &variables, is_awaited, error);
    }
    if (code == SQLITE_OK) {
        add_notes(notes, &variables);
    }
    variables_free(&variables);
    return code;
}

int record_command(struct workspace *workspace, const struct finished_command *command,
                   struct buffer *notes, struct error *error) {
    struct run_input input = {
        .command = command->command,
        .output = command->output,
        .report = command->report,
        .directory = command->directory,
        .checkout = workspace->place.checkout,
        .ending = command->ending,
    };
    return record_run(workspace, &input, (struct caller){command->conversation, command->key, true},
                      notes, error);
}

int record_start(struct workspace *workspace, struct buffer *notes, struct error *error) {
    struct variables variables = {0};
    variables_set_int(&variables, "is_at_home", workspace->place.store_is_in_project);
    int code = path_exists(workspace->place.store)
                   ? workspace_run(workspace, ACCESS_READ, "sql/hook/start.sql", &variables, error)
                   : SQLITE_OK;
    add_notes(notes, &variables);
    variables_free(&variables);
    return code;
}

int record_context_dropped(struct workspace *workspace, const char *conversation,
                           struct error *error) {
    return (void)workspace, (void)conversation, (void)error, SQLITE_OK;
}

int record_edit(struct workspace *workspace, const char *conversation, struct error *error) {
    return (void)workspace, (void)conversation, (void)error, SQLITE_OK;
}

int record_past_command(struct store *store, const struct finished_command *command,
                        struct error *error) {
    struct variables variables = {0};
    variables_set_text(&variables, "command", command->command);
    variables_set_text(&variables, "output", command->output);
    variables_set_text(&variables, "directory", span_of(command->directory));
    variables_set_text(&variables, "conversation", span_of(command->conversation));
    variables_set_text(&variables, "key", span_of(command->key));
    if (command->ending.has_exit_code) {
        variables_set_int(&variables, "exit_code", command->ending.exit_code);
    }
    int code = script_run(store, "sql/hook/after_command.sql", &variables, error);
    variables_free(&variables);
    return code;
}

int record_past_edit(struct store *store, const char *conversation, struct error *error) {
    return (void)store, (void)conversation, (void)error, SQLITE_OK;
}
