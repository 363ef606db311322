/* Writes a report as JSON. lessons/signals.c reads it. */
#include "parse/signal.h"

#include "base/json.h"

/* Each has all that the one before has. */
enum form { FORM_SIGNAL, FORM_STORED, FORM_FULL };

static void add_boolean(struct buffer *out, const char *key, bool value) {
    json_add_key(out, key);
    buffer_add_text(out, value ? "true" : "false");
}

/* A flag is left out when it is false. */
static void add_flag(struct buffer *out, const char *key, bool value) {
    if (value) {
        add_boolean(out, key, true);
    }
}

static void add_diagnostic(struct buffer *out, const struct diagnostic *diagnostic,
                           enum form form) {
    const struct pattern *pattern = &diagnostic->pattern;
    json_add_comma(out);
    buffer_add_char(out, '{');
    json_add_member(out, "file", diagnostic->file);
    json_add_position(out, "line", diagnostic->line);
    json_add_position(out, "column", diagnostic->column);
    json_add_member(out, "code", diagnostic->code);
    json_add_member(out, "message", diagnostic->message);
    json_add_member(out, "severity", diagnostic->is_warning ? "warning" : "error");
    json_add_member(out, "test", diagnostic->test);
    json_add_member(out, "pattern_id", pattern->id);
    if (form >= FORM_STORED) {
        json_add_member(out, "fingerprint", diagnostic->fingerprint);
    }
    if (form == FORM_FULL) {
        json_add_member(out, "evaluator", diagnostic->evaluator);
        json_add_key(out, "stage");
        buffer_printf(out, "%d", (int)diagnostic->stage);
        add_flag(out, "name_only", diagnostic->is_name_only);
        add_flag(out, "cut", diagnostic->is_cut);
        add_flag(out, "vague", diagnostic->is_vague);
        add_flag(out, "misuse", diagnostic->is_misuse);
    }
    if (form == FORM_FULL && pattern->id) {
        json_add_member(out, "category", pattern->category);
        json_add_member(out, "description", pattern->description);
        add_flag(out, "broad", pattern->is_broad);
    }
    buffer_add_char(out, '}');
}

static void add_report(struct buffer *out, const struct report *report, enum form form) {
    static const char *const verdicts[] = {
        [VERDICT_UNKNOWN] = "null", [VERDICT_PASSED] = "true", [VERDICT_FAILED] = "false"};
    buffer_add_char(out, '{');
    json_add_member(out, "evaluator", report->evaluator);
    json_add_key(out, "passed");
    buffer_add_text(out, verdicts[report->verdict]);
    json_add_member(out, "summary", report->summary ? report->summary : "");
    if (form == FORM_FULL) {
        add_boolean(out, "recognised", report->is_recognised);
        add_boolean(out, "complete", report->is_complete);
        add_flag(out, "ran_no_test", report->ran_no_test);
        add_flag(out, "silent", report->is_silent);
        json_add_key(out, "omitted");
        buffer_printf(out, "%llu", (unsigned long long)report->omitted);
    }
    json_add_key(out, "errors");
    buffer_add_char(out, '[');
    for (size_t i = 0; i < report->count; i++) {
        add_diagnostic(out, &report->diagnostics[i], form);
    }
    buffer_add_text(out, "]}");
}

void report_add_signal(struct buffer *out, const struct report *report) {
    add_report(out, report, FORM_SIGNAL);
}

void report_add_stored(struct buffer *out, const struct report *report) {
    add_report(out, report, FORM_STORED);
}

void report_add_json(struct buffer *out, const struct report *report) {
    add_report(out, report, FORM_FULL);
}
