/* ruff's JSON reports. Its text forms are in sql/formats/ruff.toml. */
#include "parse/format.h"

static void add(struct parser *parser, const struct place *place, struct span code,
                struct span message) {
    bool is_syntax = has_any(code, LIST("invalid-syntax", "SyntaxError", "E999"));
    struct draft *draft =
        draft_begin(parser, is_syntax ? STAGE_SYNTAX : STAGE_LATE_CHECKS, message);
    field_set(&draft->code, code);
    draft_set_place(draft, place);
}

static void read_json(struct parser *parser, const struct json *root) {
    /* json-lines has one object to a line. */
    for (const struct json *item = root->type == JSON_ARRAY ? root->first : root; item;
         item = item->next) {
        struct place place = json_place(json_member(item, "location"), "file", "row", "column");
        place.file = json_span(item, "filename");
        if (place.file.size) {
            add(parser, &place, json_span(item, "code"), json_span(item, "message"));
            tool_ended(parser, 0, (struct span){0});
        }
    }
}

const struct format ruff_format = {
    .name = "ruff",
    .json_marker = "\"end_location\"",
    .read_json = read_json,
};
