/* The TypeScript compiler, plain and --pretty, also as Angular, ts-loader and Next.js relay it. */
#include "parse/format.h"

struct tsc {
    bool is_elaborating;
    size_t heading_at; /* a line with only a place, whose message may come next */
    struct field heading;
};

static enum stage stage_of(struct span code) {
    if (starts_with_any(code, LIST("TS5", "TS18003", "TS6053"))) {
        return STAGE_SETUP;
    }
    /* Only syntax errors keep the compiler from checking names and types, which it does together.
     */
    return code.size == strlen("TS1005") && starts_with_any(code, LIST("TS10", "TS11"))
               ? STAGE_SYNTAX
               : STAGE_TYPES;
}

/* "error TS2322: message" */
static bool read_diagnostic(struct parser *parser, struct span text, const struct place *place) {
    struct span code;
    bool is_warning = span_take(&text, "warning ");
    if ((!is_warning && !span_take(&text, "error ")) || !span_starts(text, "TS") ||
        !split_first(text, ": ", &code, &text) || !is_word(code, "")) {
        return false;
    }
    struct draft *draft = draft_begin(parser, stage_of(code), text);
    draft->is_warning = is_warning;
    field_set(&draft->code, code);
    draft_set_place(draft, place);
    return true;
}

/* "Type error: message" or "TS2322: message", on the line after its place */
static bool read_relayed(struct parser *parser, const struct line *line) {
    struct tsc *tsc = parser->state;
    struct span heading = field_span(&tsc->heading);
    struct span text = line->body;
    struct span code = {0};
    struct place place;
    if (tsc->heading_at + 1 != line->number || !take_place(&heading, &place) ||
        !(span_take(&text, "Type error: ") ||
          (span_starts(text, "TS") && split_first(text, ": ", &code, &text) &&
           is_word(code, "")))) {
        return false;
    }
    struct draft *draft = draft_begin(parser, stage_of(code), text);
    field_set(&draft->code, code);
    draft_set_place(draft, &place);
    return true;
}

static bool read_placed(struct parser *parser, const struct line *line) {
    struct tsc *tsc = parser->state;
    struct span text = line->body;
    struct place place = {0};
    take_any(&text, LIST("Error: ", "ERROR in "));
    struct span heading = text;
    if (!take_place(&text, &place)) {
        return !line->indent && read_diagnostic(parser, text, &place);
    }
    if (!text.size) {
        field_set(&tsc->heading, heading);
        tsc->heading_at = line->number;
    }
    return take_any(&text, LIST(": ", " - ")) && read_diagnostic(parser, text, &place);
}

static bool read_line(struct parser *parser, struct line *line) {
    bool *is_elaborating = &((struct tsc *)parser->state)->is_elaborating;
    struct span text = line->body;
    if (*is_elaborating && parser->draft.is_open && line->indent == 2 &&
        !span_has(text, "error TS")) {
        *is_elaborating = false; /* the first reason is enough to tell errors apart */
        field_add(&parser->draft.message, "\n", text);
        return true;
    }
    *is_elaborating = read_relayed(parser, line) || read_placed(parser, line);
    if (!*is_elaborating && span_starts(text, "Found ") && !span_has(text, "(checked ") &&
        (parser->found || parser->draft.is_open || parser->is_named ||
         has_any(text, LIST(" in the same file", "Watching for file changes")))) {
        tool_ended(parser, count_before(text, "error"), text);
        return true;
    }
    return *is_elaborating;
}

const struct format tsc_format = {
    .name = "tsc",
    .state_size = sizeof(struct tsc),
    .first_bytes = "eEFT",
    .reads_places = true,
    .read_line = read_line,
};
