/* SQL functions that read a tool's output. */
#include "bindings/ending.h"

/* A BLOB is read where it lies, since terminating it would copy it. */
static struct span output_of(struct sql_call *call) {
    sqlite3_value *output = call->arguments[1];
    if (sqlite3_value_type(output) != SQLITE_BLOB || !sqlite3_value_bytes(output)) {
        return sql_text(call, 1);
    }
    const char *bytes = sqlite3_value_blob(output);
    return (struct span){bytes, (size_t)sqlite3_value_bytes(output)};
}

/* Reads (evaluator, output [, exit_code]) and hands the report to `give`. */
static int with_report(struct sql_call *call,
                       int (*give)(struct sql_call *call, const struct report *report)) {
    const char *name = sql_text(call, 0).data;
    struct span output = output_of(call);
    if (!name || !output.data) {
        return error_no_memory(&call->error);
    }
    struct ending ending;
    struct classifier *classifier = NULL;
    struct log_reader *reader = NULL;
    struct report report;
    int code = sql_read_ending(call, 2, &ending);
    if (code == SQLITE_OK) {
        code = session_classifier(call->session, &classifier, &call->error);
    }
    if (code == SQLITE_OK) {
        code = log_reader_start(classifier, &(struct log_source){.evaluator = name}, &reader,
                                &call->error);
    }
    if (code == SQLITE_OK) {
        log_reader_feed(reader, output);
        code = log_reader_finish(reader, &ending, classifier, &report, &call->error);
    }
    if (code == SQLITE_OK) {
        code = give(call, &report);
    }
    log_reader_close(reader);
    return code;
}

static int give_rows(struct sql_call *call, const struct report *report) {
    int code = SQLITE_OK;
    for (size_t i = 0; i < report->count && code == SQLITE_OK; i++) {
        const struct diagnostic *diagnostic = &report->diagnostics[i];
        sql_give_text(call, span_of(diagnostic->evaluator));
        sql_give_text(call, span_of(diagnostic->file));
        sql_give_position(call, diagnostic->line);
        sql_give_position(call, diagnostic->column);
        sql_give_text(call, span_of(diagnostic->code));
        sql_give_text(call, span_of(diagnostic->is_warning ? "warning" : "error"));
        sql_give_text(call, span_of(diagnostic->message));
        sql_give_text(call, span_of(diagnostic->test));
        sql_give_text(call, span_of(diagnostic->pattern.id));
        code = sql_give_text(call, span_of(diagnostic->fingerprint));
    }
    return code;
}

static int give_signal(struct sql_call *call, const struct report *report) {
    struct buffer json = {0};
    report_add_signal(&json, report);
    return sql_give_json(call, SQLITE_OK, &json);
}

static int give_report(struct sql_call *call, const struct report *report) {
    struct buffer json = {0};
    report_add_json(&json, report);
    return sql_give_json(call, SQLITE_OK, &json);
}

/* parse_output(evaluator, output [, exit_code]) */
static int parse_output(struct sql_call *call) {
    return with_report(call, give_rows);
}

/* reflect_signal(evaluator, output [, exit_code]) */
static int signal_json(struct sql_call *call) {
    return with_report(call, give_signal);
}

/* reflect_report(evaluator, output [, exit_code]): the signal, with what incidents need. */
static int report_json(struct sql_call *call) {
    return with_report(call, give_report);
}

static const struct sql_function functions[] = {
    {"reflect_signal", 2, 3, SQL_HARMLESS | SQL_GIVES_JSON, signal_json},
    {"reflect_report", 2, 3, SQL_HARMLESS | SQL_GIVES_JSON, report_json},
    {0},
};

static const struct sql_table tables[] = {
    {"parse_output", "evaluator,file,line,column,code,severity,message,test,pattern_id,fingerprint",
     "parsed_evaluator,parsed_output,parsed_exit_code", 2, parse_output},
    {0},
};

const struct bindings parse_bindings = {.functions = functions, .tables = tables};
