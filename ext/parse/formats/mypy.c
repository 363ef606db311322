/* mypy, plain, --pretty and -O json. */
#include "parse/format.h"

#include <limits.h>

enum { MOST_WRAPPED_LINES = 12 };

struct mypy {
    int wrapped_lines;    /* how many more may continue the message */
    struct field wrapped; /* those lines, until a code or the source shows that they do */
};

static void set_code(struct draft *draft, struct span code) {
    field_set(&draft->code, code);
    draft->stage = span_is(code, "syntax") ? STAGE_SYNTAX : STAGE_TYPES;
}

static bool read_diagnostic(struct parser *parser, struct line *line) {
    struct mypy *mypy = parser->state;
    struct place place = {0};
    struct span text;
    int end = 0;
    if (line_find_place(line)) {
        place = line->place;
        text = line->after_place;
        while (span_take(&text, ":") && span_take_int(&text, &end)) {
        }
        span_take(&text, " ");
    } else if (!split_first(line->body, ": ", &place.file, &text)) {
        return false;
    }
    if (line->indent || !ends_with_any(place.file, LIST(".py", ".pyi")) ||
        (!place.line && !parser->is_named && !span_starts(text, "note: ") &&
         !starts_with_any(text, LIST("error: Duplicate module", "error: Source file found",
                                     "error: Cannot read file")))) {
        return false;
    }
    bool is_warning = span_take(&text, "warning: ");
    if (!is_warning && !take_any(&text, LIST("error: ", "error:"))) {
        return span_starts(text, "note:");
    }
    struct span code = take_bracketed_end(&text, " [", "]");
    struct draft *draft = draft_begin(parser, STAGE_TYPES, text);
    draft->is_warning = is_warning;
    draft_set_place(draft, &place);
    set_code(draft, code);
    mypy->wrapped_lines = code.size ? 0 : MOST_WRAPPED_LINES;
    mypy->wrapped.size = 0;
    return true;
}

static bool read_wrapped(struct parser *parser, struct line *line) {
    struct mypy *mypy = parser->state;
    struct span text = line->body;
    struct span code = line->indent ? (struct span){0} : take_bracketed_end(&text, "[", "]");
    mypy->wrapped_lines--;
    if (!line->indent) {
        field_add(&mypy->wrapped, " ", text);
    }
    if (line->indent || code.size) {
        field_add(&parser->draft.message, " ", field_span(&mypy->wrapped));
        set_code(&parser->draft, code);
        mypy->wrapped_lines = 0;
    }
    return !mypy->wrapped_lines;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct mypy *mypy = parser->state;
    struct span text = line->text;
    if (span_starts(text, "Success: no issues found") ||
        (span_starts(text, "Found ") && has_any(text, LIST("(checked ", "(errors prevented")))) {
        tool_ended(parser, count_before(text, "error"), text);
        parser->is_partial |= span_has(text, "prevented");
        return true;
    }
    if (span_starts(text, "mypy: ") &&
        has_any(text, LIST("error: ", "can't read", "cannot read", "Cannot read"))) {
        draft_begin(parser, STAGE_SETUP, text);
        return true;
    }
    if (read_diagnostic(parser, line)) {
        return true;
    }
    return mypy->wrapped_lines && parser->draft.is_open && read_wrapped(parser, line);
}

static void read_json(struct parser *parser, const struct json *root) {
    struct place place = json_place(root, "file", "line", "column");
    if (span_is(json_span(root, "severity"), "error") && place.file.size) {
        struct draft *draft = draft_begin(parser, STAGE_TYPES, json_span(root, "message"));
        place.column += place.column < INT_MAX; /* counted from 0 */
        draft_set_place(draft, &place);
        set_code(draft, json_span(root, "code"));
        tool_ended(parser, 0, (struct span){0});
    }
}

const struct format mypy_format = {
    .name = "mypy",
    .state_size = sizeof(struct mypy),
    .first_bytes = "FSm",
    .last_bytes = ")\"y", /* how the errors that have no line end */
    .reads_places = true,
    .has_ending = true,
    .read_line = read_line,
    .json_marker = "\"hint\":",
    .read_json = read_json,
};
