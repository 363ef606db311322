/* SARIF 2.1. Notes, passes and suppressed results are not diagnostics. */
#include "parse/format.h"

enum { MOST_RULES_SEARCHED = 5000 };

static const struct json *item_at(const struct json *array, int index) {
    const struct json *item = index >= 0 && index < MOST_RULES_SEARCHED ? json_items(array) : NULL;
    for (; item && index > 0; index--) {
        item = item->next;
    }
    return item;
}

static const struct json *find_in(const struct json *component, struct span id) {
    const struct json *rule = id.size ? json_items(json_member(component, "rules")) : NULL;
    for (int step = 0; rule && step < MOST_RULES_SEARCHED; rule = rule->next, step++) {
        if (span_same(json_span(rule, "id"), id)) {
            return rule;
        }
    }
    return NULL;
}

static const struct json *find_rule(const struct json *tool, const struct json *result,
                                    struct span id) {
    const struct json *driver = json_member(tool, "driver");
    const struct json *rule = find_in(driver, id);
    for (const struct json *extension = json_items(json_member(tool, "extensions"));
         extension && !rule; extension = extension->next) {
        rule = find_in(extension, id);
    }
    int index = json_int(json_member(json_member(result, "rule"), "index"), -1);
    index = json_int(json_member(result, "ruleIndex"), index);
    return rule ? rule : item_at(json_member(driver, "rules"), index);
}

/* Steps over "{0}", which stands for an argument, a doubled brace, or a lone one. */
static struct span take_braces(struct span *text, const struct json *arguments) {
    struct span brace = span_head(*text, 1);
    struct span rest = *text;
    int index = -1;
    bool is_number = span_take(&rest, "{") && span_take_int(&rest, &index) && span_take(&rest, "}");
    const char *argument = is_number ? json_text(item_at(arguments, index)) : NULL;
    if (argument) {
        *text = rest;
        return span_of(argument);
    }
    if (!take_any(text, LIST("{{", "}}"))) {
        *text = span_from(*text, 1);
    }
    return brace;
}

/* A message is text or the id of a rule's text. */
static void set_message(struct draft *draft, const struct json *message, const struct json *rule) {
    struct span text = json_span(message, "text");
    const char *id = json_text(json_member(message, "id"));
    if (!text.size && id) {
        text = json_span(json_member(json_member(rule, "messageStrings"), id), "text");
    }
    if (!text.size) {
        text = json_span(json_member(rule, "shortDescription"), "text");
    }
    while (text.size) {
        size_t plain = 0;
        while (plain < text.size && text.data[plain] != '{' && text.data[plain] != '}') {
            plain++;
        }
        field_add(&draft->message, "", span_head(text, plain));
        text = span_from(text, plain);
        field_add(&draft->message, "", take_braces(&text, json_member(message, "arguments")));
    }
}

static void set_place(struct draft *draft, const struct json *run, const struct json *result) {
    const struct json *physical =
        json_member(json_items(json_member(result, "locations")), "physicalLocation");
    const struct json *artifact = json_member(physical, "artifactLocation");
    if (!json_member(artifact, "uri")) {
        int index = json_int(json_member(artifact, "index"), -1);
        artifact = json_member(item_at(json_member(run, "artifacts"), index), "location");
    }
    struct place place =
        json_place(json_member(physical, "region"), "file", "startLine", "startColumn");
    draft_set_place(draft, &place);
    draft_set_url(draft, json_span(artifact, "uri"));
}

static bool is_suppressed(const struct json *result) {
    const struct json *item = json_items(json_member(result, "suppressions"));
    while (item && starts_with_any(json_span(item, "status"), LIST("rejected", "underReview"))) {
        item = item->next;
    }
    return item != NULL;
}

static void read_result(struct parser *parser, const struct json *run, const struct json *result) {
    struct span id = json_span(result, "ruleId");
    id = id.size ? id : json_span(json_member(result, "rule"), "id");
    const struct json *rule = find_rule(json_member(run, "tool"), result, id);
    struct span kind = json_span(result, "kind");
    struct span level = json_span(result, "level");
    level = level.size ? level : json_span(json_member(rule, "defaultConfiguration"), "level");
    if ((kind.size && !span_is(kind, "fail")) || starts_with_any(level, LIST("note", "none")) ||
        is_suppressed(result) || span_is(json_span(result, "baselineState"), "absent")) {
        return;
    }
    struct draft *draft = draft_begin(parser, STAGE_LATE_CHECKS, (struct span){0});
    draft->is_warning = !span_is(level, "error");
    field_set(&draft->code, id.size ? id : json_span(rule, "id"));
    set_message(draft, json_member(result, "message"), rule);
    set_place(draft, run, result);
}

/* Gives a diagnostic for each notification of an error, and counts them. */
static int read_notifications(struct parser *parser, const struct json *run,
                              const struct json *list) {
    int count = 0;
    for (const struct json *notice = json_items(list); notice; notice = notice->next) {
        if (span_is(json_span(notice, "level"), "error")) {
            struct draft *draft = draft_begin(parser, STAGE_SETUP, (struct span){0});
            set_message(draft, json_member(notice, "message"), NULL);
            set_place(draft, run, notice);
            parser->is_partial = true;
            count++;
        }
    }
    return count;
}

static void read_invocation(struct parser *parser, const struct json *run,
                            const struct json *invocation) {
    const struct json *running = json_member(invocation, "toolExecutionNotifications");
    const struct json *setup = json_member(invocation, "toolConfigurationNotifications");
    const struct json *success = json_member(invocation, "executionSuccessful");
    int errors = read_notifications(parser, run, running) + read_notifications(parser, run, setup);
    if (!errors && success && !json_is_true(success)) {
        const struct json *notice = json_items(json_items(running) ? running : setup);
        struct span reason = json_span(json_member(notice, "message"), "text");
        tool_failed(parser, reason.size ? reason : span_of("the tool did not run to its end"));
    }
}

static void read_json(struct parser *parser, const struct json *root) {
    for (const struct json *run = json_items(json_member(root, "runs")); run; run = run->next) {
        if (!json_member(run, "tool") && !json_member(run, "results")) {
            continue;
        }
        for (const struct json *result = json_items(json_member(run, "results")); result;
             result = result->next) {
            read_result(parser, run, result);
        }
        for (const struct json *invocation = json_items(json_member(run, "invocations"));
             invocation; invocation = invocation->next) {
            read_invocation(parser, run, invocation);
        }
        if (!json_has_type(json_member(run, "results"), JSON_ARRAY) && !parser->is_partial) {
            tool_failed(parser, span_of("the tool gave no list of results, so it did not run"));
        }
        tool_ended(parser, 0, (struct span){0});
    }
}

const struct format sarif_format = {
    .name = "sarif",
    .json_marker = "\"runs\"",
    .read_json = read_json,
};
