/* SQL for exporting and importing, and what the scripts of sql/sharing need. */
#include "base/embedded.h"
#include "session/binding.h"
#include "sharing/facts.h"
#include "sharing/import.h"
#include "sharing/lines.h"
#include "sharing/markdown.h"
#include "sharing/rules.h"
#include "sharing/successors.h"

#include <inttypes.h>

/* reflect_import(lines [, 'good lines' | 'check']): merges an export, and gives the counts. */
static int import(struct sql_call *call) {
    struct span word = sql_text(call, 1);
    enum import_mode mode = span_is(word, "check") ? IMPORT_CHECK_ONLY : IMPORT_ALL_OR_NOTHING;
    mode = span_is(word, "good lines") ? IMPORT_GOOD_LINES : mode;
    if (word.data && mode == IMPORT_ALL_OR_NOTHING) {
        return error_set(&call->error, SQLITE_ERROR,
                         "reflect_import takes the lines, and perhaps 'good lines' or 'check'");
    }
    if (!call->arguments[0]) { /* as readfile() gives for a wrong name */
        return error_set(&call->error, SQLITE_ERROR, "reflect_import was given NULL, not lines");
    }
    struct buffer counts = {0};
    int code = import_facts(call->session, sql_text(call, 0), mode, &counts, &call->error);
    return sql_give_json(call, code, &counts);
}

/* reflect_export([of_all_projects [, of_ids]]): the lines of an export, in order. */
static int export(struct sql_call *call) {
    static const char *const parameters[] = {":all_projects", ":ids"};
    sqlite3_stmt *row = NULL;
    int code = statements_get(call->statements, embedded_text("sql/sharing/export.sql"), &row,
                              &call->error);
    if (code != SQLITE_OK) {
        return code;
    }
    for (int i = 0; i < (int)COUNT_OF(parameters); i++) {
        sqlite3_bind_text(row, sqlite3_bind_parameter_index(row, parameters[i]),
                          sql_text(call, i).data, -1, SQLITE_STATIC);
    }
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        struct span line = statement_text(row, 0);
        call->arena.failed |= !line.data;
        sql_give_text(call, line);
    }
    return statement_finish(row, code, &call->error);
}

/* reflect_read_rules(markdown): a rule file as lines for reflect_import. */
static int read_rules(struct sql_call *call) {
    struct buffer lines = {0};
    int code = rules_read_markdown(sql_text(call, 0), &lines, &call->error);
    return sql_give_buffer(call, code, &lines);
}

/* reflect_markdown(lesson [, task]): an item for a rule file. */
static int markdown(struct sql_call *call) {
    struct buffer item = {0};
    markdown_add_lesson(&item, sql_text(call, 0), sql_text(call, 1));
    return sql_give_buffer(call, SQLITE_OK, &item);
}

/* reflect_lines(file): those that are not blank. */
static int lines_of(struct sql_call *call) {
    struct text_lines lines;
    int code = text_lines_open(&lines, sql_text(call, 0), &call->error);
    for (struct span line; code == SQLITE_OK && text_lines_next(&lines, &line);) {
        if (span_trim(line).size) {
            sql_give_int(call, lines.number);
            code = sql_give_text(call, line);
        }
    }
    text_lines_free(&lines);
    return code;
}

/* reflect_fact(json [, folder]): the fact as an export spells it. */
static int fact(struct sql_call *call) {
    struct fact_context context = {
        &call->arena,
        &call->error,
        {call->session->project, call->session->checkout, sql_text(call, 1).data}};
    struct json *object = NULL;
    struct span line = {0};
    int code = json_parse(&call->arena, sql_text(call, 0), &object, &call->error);
    code = code == SQLITE_OK ? fact_spell(&context, object, &line) : code;
    return code == SQLITE_OK ? sql_give_text(call, line) : code;
}

/* reflect_tag_union(lists) */
static int tag_union(struct sql_call *call) {
    struct json *lists = NULL;
    struct buffer tags = {0};
    int code = json_parse(&call->arena, sql_text(call, 0), &lists, &call->error);
    fact_add_tag_union(&tags, &call->arena, lists);
    return sql_give_buffer(call, code, &tags);
}

/* reflect_successors(claims) */
static int successors(struct sql_call *call) {
    struct json *claims = NULL;
    struct succession *lessons = NULL;
    int code = json_parse(&call->arena, sql_text(call, 0), &claims, &call->error);
    size_t count = successors_settle(&call->arena, claims, &lessons);
    for (size_t i = 0; i < count && code == SQLITE_OK; i++) {
        sql_give_text(call, span_of(lessons[i].id));
        sql_give_text(call, span_of(lessons[i].successor ? lessons[i].successor->id : NULL));
        code = sql_give_int(call, lessons[i].is_outranked);
    }
    return code;
}

/* reflect_digest(text): 16 hex digits, the same on every machine. */
static int digest(struct sql_call *call) {
    struct buffer digits = {0};
    buffer_printf(&digits, "%016" PRIx64, span_hash(sql_text(call, 0)));
    return sql_give_buffer(call, SQLITE_OK, &digits);
}

/* reflect_is_ours(project, at_home): whether a row with these columns is this project's. */
static int is_ours(struct sql_call *call) {
    const struct session *session = call->session;
    struct span project = sql_text(call, 0);
    bool is_at_home = call->arguments[1] && sqlite3_value_int(call->arguments[1]);
    return sql_give_int(call, !project.data || !session->project ||
                                  span_is(project, session->project) ||
                                  (is_at_home && session->is_at_home));
}

/* reflect_is_at_home(): whether the store lies inside the project. */
static int is_at_home(struct sql_call *call) {
    return sql_give_int(call, call->session->is_at_home);
}

/* reflect_shares_remedies() */
static int shares_remedies(struct sql_call *call) {
    return sql_give_int(call, call->session->config.shares_remedies);
}

static const struct sql_function functions[] = {
    {"reflect_import", 0, 2, SQLITE_DIRECTONLY | SQL_GIVES_JSON, import},
    {"reflect_read_rules", 1, 1, SQL_PURE, read_rules},
    {"reflect_markdown", 1, 2, SQL_PURE, markdown},
    {"reflect_fact", 1, 2, SQL_HARMLESS, fact},
    {"reflect_tag_union", 1, 1, SQL_PURE, tag_union},
    {"reflect_digest", 1, 1, SQL_PURE, digest},
    {"reflect_is_ours", 0, 2, SQL_HARMLESS, is_ours},
    {"reflect_is_at_home", 0, 0, SQL_HARMLESS, is_at_home},
    {"reflect_shares_remedies", 0, 0, SQL_HARMLESS, shares_remedies},
    {0},
};

static const struct sql_table tables[] = {
    {"reflect_export", "line", "of_all_projects, of_ids", 0, export},
    {"reflect_lines", "number, line", "of_file", 1, lines_of},
    {"reflect_successors", "id, successor_id, is_outranked", "of_claims", 1, successors},
    {0},
};

const struct bindings sharing_bindings = {.functions = functions, .tables = tables};
