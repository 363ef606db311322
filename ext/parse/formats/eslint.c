/* ESLint's JSON report. Its text forms are in sql/formats/eslint.toml. */
#include "parse/format.h"

static void read_message(struct parser *parser, const struct json *file, const struct json *item) {
    struct span message = span_trim(text_before(json_span(item, "message"), "\n"));
    if (!span_ends(message, " .")) { /* as the stylish format does */
        drop_suffix(&message, ".");
    }
    struct draft *draft = draft_begin(
        parser, span_starts(message, "Parsing error") ? STAGE_SYNTAX : STAGE_LATE_CHECKS, message);
    struct place place = json_place(item, "file", "line", "column");
    place.file = json_span(file, "filePath");
    draft->is_warning = json_int(json_member(item, "severity"), 2) < 2;
    draft_set_place(draft, &place);
    field_set(&draft->code, json_span(item, "ruleId"));
}

static void read_json(struct parser *parser, const struct json *root) {
    const struct json *results = json_member(root, "results");
    for (const struct json *file = json_items(results ? results : root); file; file = file->next) {
        const struct json *messages = json_member(file, "messages");
        for (const struct json *item = json_items(messages); item; item = item->next) {
            read_message(parser, file, item);
        }
        if (messages) {
            tool_ended(parser, 0, (struct span){0});
        }
    }
}

const struct format eslint_format = {
    .name = "eslint",
    .json_marker = "\"filePath\"",
    .read_json = read_json,
};
