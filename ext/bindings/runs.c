/* SQL that the view `runs` uses to record a run, and that shows how a command line is read:
 *
 *   SELECT tool, directory, filter FROM reflect_steps('cd app && cargo test 2>&1 | tail');
 */
#include "base/utf8.h"
#include "incidents/changes.h"
#include "session/binding.h"

#include <limits.h>

enum { LONGEST_STORED_COMMAND = 500 };

enum run_argument {
    RUN_COMMAND,
    RUN_OUTPUT,
    RUN_EXIT_CODE,
    RUN_CREATED_AT,
    RUN_EVALUATOR,
    RUN_DIRECTORY,
    RUN_CONVERSATION,
    RUN_KEY,
    RUN_INTERRUPTED,
    RUN_REPORT,
};

static int read_input(struct sql_call *call, struct run_input *input) {
    sqlite3_value *exit_code = call->arguments[RUN_EXIT_CODE];
    sqlite3_value *interrupted = call->arguments[RUN_INTERRUPTED];
    if (exit_code && sqlite3_value_numeric_type(exit_code) != SQLITE_INTEGER) {
        return error_set(&call->error, SQLITE_ERROR, "exit_code must be a whole number or NULL");
    }
    int64_t status = exit_code ? sqlite3_value_int64(exit_code) : 0;
    *input = (struct run_input){
        .command = sql_text(call, RUN_COMMAND),
        .output = sql_text(call, RUN_OUTPUT),
        .report = sql_text(call, RUN_REPORT),
        .evaluator = sql_text(call, RUN_EVALUATOR).data,
        .directory = sql_text(call, RUN_DIRECTORY).data,
        .checkout = call->session->checkout,
        .ending = {exit_code != NULL, status < INT_MIN || status > INT_MAX ? INT_MAX : (int)status,
                   NULL},
        .is_interrupted = interrupted && sqlite3_value_int(interrupted),
    };
    if (!input->output.data && !input->report.data) {
        return error_set(&call->error, SQLITE_ERROR,
                         "a run needs its output ('' when there was none) or a report");
    }
    return SQLITE_OK;
}

/* Leaves `*time` NULL when a run with this key is recorded already. */
static int read_time(const struct search *search, const char *given, const char *key,
                     const char *conversation, const char **time) {
    static const char sql[] = "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', coalesce(?1, 'now')),"
                              " (SELECT 1 FROM run_log WHERE key = ?2 AND conversation IS ?3)";
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text(row, 1, given, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 2, key, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 3, conversation, -1, SQLITE_STATIC);
    code = sqlite3_step(row);
    bool is_time = sqlite3_column_type(row, 0) != SQLITE_NULL;
    *time = sqlite3_column_int(row, 1) ? NULL : arena_copy(search->arena, statement_text(row, 0));
    code = statement_finish(row, code, search->error);
    return code != SQLITE_OK || is_time
               ? code
               : error_set(search->error, SQLITE_ERROR,
                           "created_at must be a time such as 2026-03-14T09:26:53Z");
}

/* Agents' ids look like secrets, and would all be redacted alike. Their hashes tell nothing. */
static const char *stored_id(const struct search *search, const char *id, int *code) {
    if (span_is(span_of(stored_text(search, id, code)), id)) {
        return id;
    }
    struct buffer hash = {0};
    buffer_printf(&hash, "%016llx", (unsigned long long)span_hash(span_of(id)));
    return arena_take(search->arena, &hash).data;
}

static int give_optional(struct sql_call *call, bool is_known, int64_t value) {
    return is_known ? sql_give_int(call, value) : sql_give_null(call);
}

static int give_run(struct sql_call *call, const struct search *search, const struct run *run,
                    const struct incident_changes *changes) {
    const struct step *last = run->line.count ? &run->line.steps[run->line.count - 1] : NULL;
    int code = SQLITE_OK;
    const char *command = call->arguments[RUN_COMMAND] ? run->command : NULL;
    sql_give_text(call, utf8_prefix(span_of(command), LONGEST_STORED_COMMAND));
    sql_give_text(call, span_of(last ? last->tool : NULL));
    sql_give_text(call, span_of(last ? last->directory : NULL));
    static const char *const keys[] = {"evaluator", "summary"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = json_text(json_member(run->report, keys[i]));
        sql_give_text(call, span_of(stored_text(search, text, &code)));
    }
    give_optional(call, run->ending.has_exit_code, run->ending.exit_code);
    give_optional(call, run->verdict != VERDICT_UNKNOWN, run->verdict == VERDICT_PASSED);
    sql_give_int(call, run->is_interrupted);
    sql_give_text(call, changes->gone);
    sql_give_text(call, changes->seen);
    sql_give_text(call, changes->signals);
    return code;
}

/* reflect_prepare_run(...): the row that the view prepared_runs takes, or none for a repeat. */
static int prepare_run(struct sql_call *call) {
    struct session *session = call->session;
    struct search search = {session, call->statements, &call->arena, &call->error};
    struct run_input input;
    int code = read_input(call, &input);
    const char *key = stored_id(&search, sql_text(call, RUN_KEY).data, &code);
    const char *conversation = stored_id(&search, sql_text(call, RUN_CONVERSATION).data, &code);
    const char *time = NULL;
    if (code == SQLITE_OK) {
        code = read_time(&search, sql_text(call, RUN_CREATED_AT).data, key, conversation, &time);
    }
    if (code != SQLITE_OK || !time) {
        return code;
    }
    struct classifier *classifier = NULL;
    struct run run;
    struct incident_changes changes;
    code = session_classifier(session, &classifier, &call->error);
    if (code == SQLITE_OK) {
        code = run_read(&call->arena, &session->config, classifier, &input, &run, &call->error);
    }
    code = code == SQLITE_OK ? incidents_plan(&search, &run, time, &changes) : code;
    if (code != SQLITE_OK) {
        return code;
    }
    const char *texts[] = {time, key, conversation, session->project, session->checkout};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        sql_give_text(call, span_of(texts[i]));
    }
    return give_run(call, &search, &run, &changes);
}

/* reflect_steps(command): the tools that a command line runs. */
static int steps(struct sql_call *call) {
    static const char *const filters[] = {NULL, "tail", "head", "redirected", "lines"};
    struct command_line line;
    command_line_read(&call->arena, sql_text(call, 0), call->session->checkout, NULL, &line);
    for (const struct step *step = line.steps; step < line.steps + line.count; step++) {
        const char *texts[] = {step->tool, step->known ? step->known->parser : NULL,
                               step->selection, step->directory, filters[step->filter]};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            sql_give_text(call, span_of(texts[i]));
        }
        sql_give_int(call, step->hides_exit_code);
    }
    return SQLITE_OK;
}

static void give_program(struct sql_call *call, const char *name, const char *kind) {
    sql_give_text(call, span_of(name));
    sql_give_text(call, span_of(kind));
}

/* reflect_programs: the programs that reflect_steps knows. */
static int programs(struct sql_call *call) {
    for (const struct dev_tool *tool = dev_tools; tool->name; tool++) {
        give_program(call, tool->name, "tool");
    }
    for (const struct wrapper *wrapper = wrappers; wrapper->name; wrapper++) {
        give_program(call, wrapper->name, "wrapper");
    }
    for (const char *const *viewer = viewers; *viewer; viewer++) {
        give_program(call, *viewer, "viewer");
    }
    return SQLITE_OK;
}

static const struct sql_table tables[] = {
    {"reflect_prepare_run",
     "created_at, key, conversation, project, checkout, command, tool, directory, evaluator,"
     "summary, exit_code, passed, interrupted, gone, seen, signals",
     "in_command, in_output, in_exit_code, in_created_at, in_evaluator, in_directory,"
     "in_conversation, in_key, in_interrupted, in_report",
     0, prepare_run},
    {"reflect_steps", "tool, parser, selection, directory, filter, hides_exit_code", "of_command",
     1, steps},
    {"reflect_programs", "name, kind", "", 0, programs},
    {0},
};

const struct bindings runs_bindings = {.tables = tables};
