/* The report of `mypy -O json`. The text forms are in sql/formats/mypy.toml. */
#include "parse/format.h"

#include <limits.h>

static void read_json(struct parser *parser, const struct json *root) {
    struct place place = json_place(root, "file", "line", "column");
    if (span_is(json_span(root, "severity"), "error") && place.file.size) {
        struct span code = json_span(root, "code");
        struct draft *draft =
            draft_begin(parser, span_is(code, "syntax") ? STAGE_SYNTAX : STAGE_TYPES,
                        json_span(root, "message"));
        place.column += place.column < INT_MAX; /* counted from 0 */
        draft_set_place(draft, &place);
        field_set(&draft->code, code);
        tool_ended(parser, 0, (struct span){0});
    }
}

const struct format mypy_format = {
    .name = "mypy",
    .json_marker = "\"hint\":",
    .read_json = read_json,
};
