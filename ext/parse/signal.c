/* A report as JSON. */
#include "base/json.h"
#include "parse/parse.h"

static void add_boolean(struct buffer *out, const char *key, bool value) {
    json_add_key(out, key);
    buffer_add_text(out, value ? "true" : "false");
}

static void add_diagnostic(struct buffer *out, const struct diagnostic *diagnostic, bool is_full) {
    json_add_comma(out);
    buffer_add_char(out, '{');
    json_add_member(out, "file", diagnostic->file);
    json_add_position(out, "line", diagnostic->line);
    json_add_position(out, "column", diagnostic->column);
    json_add_member(out, "code", diagnostic->code);
    json_add_member(out, "message", diagnostic->message);
    json_add_member(out, "severity", diagnostic->is_warning ? "warning" : "error");
    json_add_member(out, "test", diagnostic->test);
    json_add_member(out, "pattern_id", diagnostic->pattern_id);
    if (is_full) {
        json_add_member(out, "evaluator", diagnostic->evaluator);
        json_add_key(out, "stage");
        buffer_printf(out, "%d", (int)diagnostic->stage);
        json_add_member(out, "fingerprint", diagnostic->fingerprint);
    }
    buffer_add_char(out, '}');
}

static void add_report(struct buffer *out, const struct report *report, bool is_full) {
    static const char *const verdicts[] = {
        [VERDICT_UNKNOWN] = "null", [VERDICT_PASSED] = "true", [VERDICT_FAILED] = "false"};
    buffer_add_char(out, '{');
    json_add_member(out, "evaluator", report->evaluator);
    json_add_key(out, "passed");
    buffer_add_text(out, verdicts[report->verdict]);
    json_add_member(out, "summary", report->summary);
    if (is_full) {
        add_boolean(out, "recognised", report->is_recognised);
        add_boolean(out, "complete", report->is_complete);
        json_add_key(out, "omitted");
        buffer_printf(out, "%llu", (unsigned long long)report->omitted);
    }
    json_add_key(out, "errors");
    buffer_add_char(out, '[');
    for (size_t i = 0; i < report->count; i++) {
        add_diagnostic(out, &report->diagnostics[i], is_full);
    }
    buffer_add_text(out, "]}");
}

void report_add_signal(struct buffer *out, const struct report *report) {
    add_report(out, report, false);
}

void report_add_json(struct buffer *out, const struct report *report) {
    add_report(out, report, true);
}
