/* ESLint's stylish, compact, unix, visualstudio, codeframe and json formats, and the variants that
 * `next lint` and react-scripts print. */
#include "parse/format.h"

struct eslint {
    struct field file;
    bool wants_rule; /* a message of several lines has its rule at the end of the last */
    bool has_crashed;
    bool has_compiled; /* react-scripts gives the severity once, above its list */
};

/* Plugins also lint JSON, Markdown and styles. */
static bool names_file(struct span text) {
    bool is_absolute = text.data[0] == '/' || span_starts(span_from(text, 1), ":\\");
    return (is_absolute ||
            ends_with_any(text, LIST(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts",
                                     ".vue", ".svelte", ".astro", ".json", ".md", ".mdx", ".html",
                                     ".css", ".yml", ".yaml"))) &&
           looks_like_path(text);
}

static struct draft *add(struct parser *parser, const struct place *place, bool is_warning,
                         struct span message, struct span rule) {
    bool is_syntax = span_starts(message, "Parsing error");
    message = span_trim(text_before(message, "\n"));
    if (!span_ends(message, " .")) { /* as the stylish format does */
        drop_suffix(&message, ".");
    }
    struct draft *draft =
        draft_begin(parser, is_syntax ? STAGE_SYNTAX : STAGE_LATE_CHECKS, message);
    draft->is_warning = is_warning;
    draft_set_place(draft, place);
    field_set(&draft->code, rule);
    return draft;
}

static struct span take_rule(struct span *text) {
    struct span message;
    struct span rule;
    if (!split_last(*text, "  ", &message, &rule) || !is_word(rule, "@/-_") ||
        !(ascii_is_lower(rule.data[0]) || rule.data[0] == '@')) {
        return (struct span){0};
    }
    *text = message;
    return rule;
}

/* "  2:10  error  'a' is defined but never used  no-unused-vars" */
static bool read_stylish(struct parser *parser, struct span text) {
    struct eslint *eslint = parser->state;
    struct place place = {.file = field_span(&eslint->file)};
    if (!span_take_int(&text, &place.line) || !span_take(&text, ":") ||
        !span_take_int(&text, &place.column) || !span_starts(text, " ")) {
        return false;
    }
    text = span_trim_start(text);
    bool is_warning = take_any(&text, LIST("warning ", "Warning: "));
    bool is_next = !is_warning && span_take(&text, "Error: ");
    if (!is_warning && !is_next && !span_take(&text, "error ")) {
        return false;
    }
    text = span_trim_start(text);
    struct span rule = take_rule(&text);
    add(parser, &place, is_warning, text, rule);
    eslint->wants_rule = !rule.size;
    return true;
}

/* "  Line 2:10:  message  rule" */
static bool read_react_scripts(struct parser *parser, struct span text) {
    struct eslint *eslint = parser->state;
    struct place place = {.file = field_span(&eslint->file)};
    if (ends_with_any(text, LIST("Compiled with warnings.", "Failed to compile.")) ||
        starts_with_any(text, LIST("WARNING in ", "ERROR in "))) {
        eslint->has_compiled = strchr("CW", text.data[0]);
    }
    if (!place.file.size || !span_take(&text, "Line ") || !span_take_int(&text, &place.line) ||
        !span_take(&text, ":") || !span_take_int(&text, &place.column) ||
        !span_take(&text, ":  ")) {
        return false;
    }
    struct span rule = take_rule(&text);
    add(parser, &place, eslint->has_compiled, text, rule);
    tool_ended(parser, 0, text);
    return true;
}

/* "error: message (rule) at a.js:2:10:" */
static bool read_codeframe(struct parser *parser, struct span text) {
    struct span where;
    struct place place;
    bool is_warning = span_take(&text, "warning: ");
    if ((!is_warning && !span_take(&text, "error: ")) || !split_last(text, " at ", &text, &where) ||
        !take_place(&where, &place) || !place.column || !span_ends(text, ")")) {
        return false;
    }
    struct span rule = take_bracketed_end(&text, " (", ")");
    add(parser, &place, is_warning, text, rule);
    tool_ended(parser, 0, text);
    return true;
}

/* "a.js(2,10): error rule : message" */
static bool read_visual_studio(struct parser *parser, struct line *line) {
    if (!line_find_place(line)) {
        return false;
    }
    struct span text = line->after_place;
    struct span rule;
    bool is_warning = span_take(&text, ": warning ");
    if ((!is_warning && !span_take(&text, ": error ")) || !split_first(text, " : ", &rule, &text) ||
        !is_word(rule, "@/-_") || ascii_is_upper(rule.data[0])) {
        return false;
    }
    add(parser, &line->place, is_warning, text, rule);
    return true;
}

/* "a.js: line 2, col 10, Error - message (rule)" */
static bool read_compact(struct parser *parser, struct span text) {
    struct place place = {0};
    if (!split_first(text, ": line ", &place.file, &text) || !span_take_int(&text, &place.line) ||
        !span_take(&text, ", col ") || !span_take_int(&text, &place.column)) {
        return false;
    }
    bool is_warning = span_take(&text, ", Warning - ");
    if (!is_warning && !span_take(&text, ", Error - ")) {
        return false;
    }
    struct span rule = take_bracketed_end(&text, " (", ")");
    add(parser, &place, is_warning, text, rule);
    return true;
}

/* "a.js:2:10: message [Error/rule]" */
static bool read_unix(struct parser *parser, struct line *line) {
    if (!span_ends(line->body, "]") || !line_find_place(line)) {
        return false;
    }
    struct span text = line->after_place;
    struct span rule = take_bracketed_end(&text, " [", "]");
    bool is_warning = span_take(&rule, "Warning");
    if (!span_take(&text, ": ") || (!is_warning && !span_take(&rule, "Error"))) {
        return false;
    }
    add(parser, &line->place, is_warning, text, span_from(rule, 1));
    return true;
}

static bool read_closing_line(struct parser *parser, struct span text) {
    struct eslint *eslint = parser->state;
    if (span_ends(text, ")") && has_any(text, LIST(" problem (", " problems (")) &&
        span_has(text, " warning")) {
        tool_ended(parser, count_before(text, "error"), text);
    } else if ((parser->awaits_ending && ends_with_any(text, LIST(" problem", " problems"))) ||
               span_ends(text, "No ESLint warnings or errors")) {
        tool_ended(parser, 0, text);
    } else if (span_starts(text, "ESLint found too many warnings")) {
        draft_begin(parser, STAGE_LATE_CHECKS, text);
        tool_ended(parser, 0, text);
    } else if (span_starts(text, "Oops! Something went wrong!")) {
        draft_begin(parser, STAGE_SETUP, (struct span){0});
        tool_failed(parser, text);
        eslint->has_crashed = true;
    } else {
        return false;
    }
    eslint->wants_rule = false;
    eslint->file.size = 0;
    return true;
}

/* The first paragraph after the version says what is wrong with the configuration. */
static bool read_crash(struct parser *parser, const struct line *line) {
    struct eslint *eslint = parser->state;
    struct draft *draft = &parser->draft;
    struct place place;
    if (read_javascript_frame(line->body, &place)) {
        draft_ascend(draft, &place);
    } else if (!line->body.size) {
        eslint->has_crashed = !draft->message.size;
    } else if (!starts_with_any(line->body, LIST("ESLint: ", "at "))) {
        field_add(&draft->message, "\n", line->body);
    }
    return true;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct eslint *eslint = parser->state;
    struct span body = line->body;
    if (eslint->has_crashed) {
        return read_crash(parser, line);
    }
    if (!body.size || read_stylish(parser, body) ||
        (strchr("LCFWE", body.data[0]) && read_react_scripts(parser, body))) {
        return true;
    }
    if (!line->indent && names_file(body)) {
        field_set(&eslint->file, body);
        eslint->wants_rule = false;
        return false; /* only the next line shows whose it is */
    }
    char last = body.data[body.size - 1];
    if ((strchr(").(sm", last) && read_closing_line(parser, body)) ||
        (strchr(").", last) && read_compact(parser, body)) || read_unix(parser, line) ||
        (last == ':' && read_codeframe(parser, body)) || read_visual_studio(parser, line)) {
        return true;
    }
    if (eslint->wants_rule && parser->draft.is_open) {
        bool is_wrapped_rule = is_word(body, "@/-_") && span_has(body, "-") && body.data[0] != '-';
        struct span rule = is_wrapped_rule ? body : take_rule(&body);
        /* An excerpt's "12 |   name" is source, but a rule after an empty line of it has a dash. */
        if (!span_ends(span_trim(body), "|") || span_has(rule, "-")) {
            field_set(&parser->draft.code, rule);
        }
        eslint->wants_rule = !parser->draft.code.size;
        return line->indent || !eslint->wants_rule || span_starts(body, ">");
    }
    return false;
}

static void read_json(struct parser *parser, const struct json *root) {
    const struct json *results = json_member(root, "results");
    for (const struct json *file = json_items(results ? results : root); file; file = file->next) {
        const struct json *messages = json_member(file, "messages");
        for (const struct json *item = json_items(messages); item; item = item->next) {
            struct place place = json_place(item, "file", "line", "column");
            place.file = json_span(file, "filePath");
            add(parser, &place, json_int(json_member(item, "severity"), 2) < 2,
                json_span(item, "message"), json_span(item, "ruleId"));
        }
        if (messages) {
            tool_ended(parser, 0, (struct span){0});
        }
    }
}

const struct format eslint_format = {
    .name = "eslint",
    .state_size = sizeof(struct eslint),
    .reads_all = true,
    .has_ending = true,
    .read_line = read_line,
    .json_marker = "\"filePath\"",
    .read_json = read_json,
};
