/* SQL that the view `runs` uses to record a run, and that shows how a command line is read:
 *
 *   SELECT tool, directory, filter FROM reflect_steps('cd app && cargo test 2>&1 | tail');
 */
#include "base/utf8.h"
#include "bindings/ending.h"
#include "incidents/plan.h"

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
    RUN_CUT,
    RUN_AUDIENCE,
};

static bool is_set(const struct sql_call *call, enum run_argument index) {
    return call->arguments[index] && sqlite3_value_int(call->arguments[index]);
}

static struct lookup read_run(struct sql_call *call, struct run *run) {
    struct lookup lookup = {{call->session, call->statements, &call->arena, &call->error},
                            SQLITE_OK};
    struct run_input input = {
        .command = sql_text(call, RUN_COMMAND),
        .output = sql_text(call, RUN_OUTPUT),
        .report = sql_text(call, RUN_REPORT),
        .evaluator = sql_text(call, RUN_EVALUATOR).data,
        .directory = sql_text(call, RUN_DIRECTORY).data,
        .is_interrupted = is_set(call, RUN_INTERRUPTED),
        .is_cut = is_set(call, RUN_CUT),
    };
    lookup.code = sql_read_ending(call, RUN_EXIT_CODE, &input.ending);
    if (!input.output.data && !input.report.data) {
        lookup.code = error_set(&call->error, SQLITE_ERROR,
                                "a run needs its output ('' when there was none) or a report");
    }
    run_read(&lookup, &input, run);
    return lookup;
}

/* Agents' ids look like secrets, and would all be redacted alike. Their hashes tell nothing. */
static const char *stored_id(struct lookup *lookup, const char *id) {
    if (span_is(span_of(stored_text(lookup, id)), id)) {
        return id;
    }
    struct buffer hash = {0};
    buffer_printf(&hash, "%016llx", (unsigned long long)span_hash(span_of(id)));
    return arena_take(lookup->search.arena, &hash).data;
}

/* False when a run with this key is recorded already. */
static bool start_plan(struct sql_call *call, const char *key, struct plan *plan) {
    static const char sql[] =
        "SELECT at, coalesce(?3, date(at)), (SELECT coalesce(max(id), 0) + 1 FROM run_log),"
        " (SELECT coalesce(max(id), 0) + 1 FROM incidents)"
        " FROM (SELECT strftime('%Y-%m-%dT%H:%M:%fZ', coalesce(?1, 'now')) AS at)"
        " WHERE NOT EXISTS (SELECT 1 FROM run_log WHERE key = ?2 AND conversation IS ?3)";
    static const char *const audiences[] = {"", "agent", "person", "nobody"};
    struct lookup *lookup = plan->lookup;
    for (size_t i = 0; i < COUNT_OF(audiences); i++) {
        plan->audience = span_is(sql_text(call, RUN_AUDIENCE), audiences[i]) ? i : plan->audience;
    }
    plan->conversation = stored_id(lookup, sql_text(call, RUN_CONVERSATION).data);
    sqlite3_stmt *row =
        LOOKUP(lookup, sql, sql_text(call, RUN_CREATED_AT).data, key, plan->conversation);
    while (lookup_next(lookup, row)) {
        plan->time = lookup_text(lookup, row, 0);
        plan->learner = lookup_text(lookup, row, 1);
        plan->id = sqlite3_column_int64(row, 2);
        plan->next_incident = sqlite3_column_int64(row, 3);
        if (!plan->time) {
            lookup->code = error_set(&call->error, SQLITE_ERROR,
                                     "created_at must be a time such as 2026-03-14T09:26:53Z");
        }
    }
    return plan->id;
}

static int give_optional(struct sql_call *call, bool is_known, int64_t value) {
    return is_known ? sql_give_int(call, value) : sql_give_null(call);
}

static void give_run(struct sql_call *call, const struct plan *plan, const char *key) {
    const struct run *run = plan->run;
    const struct step *last =
        run->line.count ? &run->line.steps[run->line.count - 1] : &run->misused;
    const char *command = call->arguments[RUN_COMMAND] ? run->command : NULL;
    sql_give_int(call, plan->id);
    const struct span texts[] = {
        span_of(plan->time),
        span_of(key),
        span_of(plan->conversation),
        span_of(call->session->project),
        span_of(call->session->checkout),
        utf8_prefix(span_of(command), LONGEST_STORED_COMMAND),
        span_of(last->tool),
        span_of(last->directory),
        span_of(stored_text(plan->lookup, run->report.evaluator)),
        span_of(stored_text(plan->lookup, run->report.summary)),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        sql_give_text(call, texts[i]);
    }
    give_optional(call, run->ending.has_exit_code, run->ending.exit_code);
    give_optional(call, run->report.verdict != VERDICT_UNKNOWN,
                  run->report.verdict == VERDICT_PASSED);
    sql_give_int(call, run->is_interrupted);
    sql_give_text(call, span_of(plan->learner));
}

static void give_plan(struct sql_call *call, struct plan *plan, const char *key) {
    static void (*const stages[])(struct plan *) = {
        plan_match_incidents, plan_show_lessons,     plan_show_remedies,
        plan_follow_mistakes, plan_change_incidents, plan_invite_lesson,
    };
    struct buffer *lists[] = {&plan->gone,     &plan->seen,          &plan->shown,
                              &plan->mistakes, &plan->open_mistakes, &plan->remedies};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        buffer_add_char(lists[i], '[');
    }
    for (size_t i = 0; i < COUNT_OF(stages) && lookup_result(plan->lookup) == SQLITE_OK; i++) {
        stages[i](plan);
    }
    give_run(call, plan, key);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        buffer_add_char(lists[i], ']');
        sql_give_text(call, arena_take(&call->arena, lists[i]));
    }
    give_optional(call, plan->invited, plan->invited);
    sql_give_text(call, arena_take(&call->arena, &plan->notes));
    sql_give_int(call, plan->must_be_kept ? 2 : plan->changes_mistakes);
}

/* reflect_prepare_run(...): the row that the view prepared_runs takes, or none for a repeat. */
static int prepare_run(struct sql_call *call) {
    struct run run;
    struct lookup lookup = read_run(call, &run);
    struct plan plan = {.lookup = &lookup, .run = &run};
    const char *key = stored_id(&lookup, sql_text(call, RUN_KEY).data);
    if (start_plan(call, key, &plan) && lookup_result(&lookup) == SQLITE_OK) {
        give_plan(call, &plan, key);
    }
    run_close(&run);
    return lookup_result(&lookup);
}

/* reflect_conversation(id): the id as it is stored. */
static int conversation(struct sql_call *call) {
    struct lookup lookup = {{call->session, NULL, &call->arena, &call->error}, SQLITE_OK};
    sql_give_text(call, span_of(stored_id(&lookup, sql_text(call, 0).data)));
    return lookup_result(&lookup);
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
    for (const struct launcher *launcher = launchers; launcher->name; launcher++) {
        give_program(call, launcher->name, "wrapper");
    }
    for (const char *const *viewer = viewers; *viewer; viewer++) {
        give_program(call, *viewer, "viewer");
    }
    return SQLITE_OK;
}

static const struct sql_table tables[] = {
    {"reflect_prepare_run",
     "id, created_at, key, conversation, project, checkout, command, tool, directory, evaluator,"
     "summary, exit_code, passed, interrupted, learner, gone, seen, shown, mistakes, open_mistakes,"
     "remedies, invited, notes, importance",
     "in_command, in_output, in_exit_code, in_created_at, in_evaluator, in_directory,"
     "in_conversation, in_key, in_interrupted, in_report, in_cut, in_audience",
     0, prepare_run},
    {"reflect_steps", "tool, parser, selection, directory, filter, hides_exit_code", "of_command",
     1, steps},
    {"reflect_programs", "name, kind", "", 0, programs},
    {0},
};

static const struct sql_function functions[] = {
    {"reflect_conversation", 1, 1, SQL_PURE, conversation},
    {0},
};

const struct bindings runs_bindings = {.functions = functions, .tables = tables};
