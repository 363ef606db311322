/* ruff check (full, concise, grouped, pylint, github and json), ruff format --check, and flake8. */
#include "parse/format.h"

struct ruff {
    size_t headline_at; /* the line of a headline that waits for its place */
    struct field headline;
    struct field file; /* the heading of the grouped format */
};

static bool is_python(struct span file) {
    return ends_with_any(file, LIST(".py", ".pyi", ".ipynb", ".toml")) || span_has(file, ".ipynb:");
}

/* "F401 [*] message" or "invalid-syntax: message" */
static struct span take_code(struct span *text) {
    struct span code = text_before(span_head(*text, 64), " ");
    size_t size = code.size;
    bool is_name = drop_suffix(&code, ":") || (span_take(&code, "[") && drop_suffix(&code, "]"));
    bool is_rule = code.size > 1 && ascii_is_upper(code.data[0]) && code.size <= 10 &&
                   ascii_is_digit(code.data[code.size - 1]) && is_word(code, "");
    if (!is_rule &&
        !(is_name && is_word(code, "-") &&
          (span_has(code, "-") || span_is(code, "SyntaxError") || span_is(code, "unformatted")))) {
        return (struct span){0};
    }
    *text = span_trim_start(span_from(*text, size));
    span_take(text, "[*] ");
    return code;
}

static void add(struct parser *parser, const struct place *place, struct span code,
                struct span message) {
    bool is_syntax = has_any(code, LIST("invalid-syntax", "SyntaxError", "E999"));
    struct draft *draft =
        draft_begin(parser, is_syntax ? STAGE_SYNTAX : STAGE_LATE_CHECKS, message);
    field_set(&draft->code, code);
    draft_set_place(draft, place);
}

static bool add_text(struct parser *parser, const struct place *place, struct span text) {
    struct span code = take_code(&text);
    if (code.size) {
        add(parser, place, code, text);
    }
    return code.size;
}

static bool read_closing_line(struct parser *parser, struct span text) {
    if (span_starts(text, "Found ") && span_ends(text, " remaining).")) {
        tool_ended(parser, count_before(text, "remaining"), text);
    } else if (span_is(text, "All checks passed!") ||
               (span_starts(text, "Found ") && ends_with_any(text, LIST(" error.", " errors."))) ||
               has_any(text, LIST(" would be reformatted", " already formatted"))) {
        tool_ended(parser,
                   count_before(text, "error") +
                       count_before(text_before(text, ","), "files would"),
                   text);
    } else {
        return false;
    }
    return true;
}

/* A GitHub annotation, which holds a concise line, and a file that could not be read at all */
static bool read_prefixed(struct parser *parser, struct span text) {
    struct span title;
    struct place place;
    if (take_any(&text, LIST("::error title=Ruff", "::error title=ruff"))) {
        return split_first(text, "::", &title, &text) && take_place(&text, &place) &&
               span_take(&text, ": ") && add_text(parser, &place, text_before(text, "%0A"));
    }
    if (span_take(&text, "error: Failed to parse ") && take_place(&text, &place) &&
        is_python(place.file) && span_take(&text, ": ")) {
        add(parser, &place, span_of("invalid-syntax"), text);
        return true;
    }
    return false;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct ruff *ruff = parser->state;
    struct span text = line->body;
    struct place place = {0};
    if (!text.size) {
        return false;
    }
    if (span_take(&text, "--> ")) {
        place.file = text_before(text, ":cell ");
        take_place(&text, &place);
        return ruff->headline_at + 1 == line->number && is_python(place.file) &&
               add_text(parser, &place, field_span(&ruff->headline));
    }
    if (line->indent) {
        place.file = field_span(&ruff->file);
        return place.file.size && span_take_int(&text, &place.line) && span_take(&text, ":") &&
               span_take_int(&text, &place.column) && add_text(parser, &place, span_trim(text));
    }
    if (line_find_place(line) && is_python(line->place.file)) {
        text = line->after_place;
        return span_take(&text, ": ") && (line->place.column || span_starts(text, "[")) &&
               add_text(parser, &line->place, text);
    }
    if (read_prefixed(parser, text)) {
        return true;
    }
    if (span_take(&text, "Would reformat: ")) {
        place.file = text;
        add(parser, &place, span_of("unformatted"), span_of("File would be reformatted"));
        return true;
    }
    if (drop_suffix(&text, ".py:")) {
        field_set(&ruff->file, span_head(line->body, line->body.size - 1));
    } else if (take_code(&text).size) {
        field_set(&ruff->headline, line->body);
        ruff->headline_at = line->number;
        return false;
    }
    return (strchr("FA", text.data[0]) || ascii_is_digit(text.data[0])) &&
           read_closing_line(parser, text);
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
    .state_size = sizeof(struct ruff),
    .reads_all = true,
    .has_ending = true,
    .read_line = read_line,
    .json_marker = "\"end_location\"",
    .read_json = read_json,
};
