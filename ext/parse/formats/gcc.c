/* gcc, clang and the linkers. */
#include "parse/format.h"

static bool is_c_family(struct span file) {
    return ends_with_any(file, LIST(".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh", ".hxx",
                                    ".inc", ".inl", ".ipp", ".tcc", ".m", ".mm", ".cu", ".ino",
                                    ".C", ".S", ".l", ".y", "<stdin>")) ||
           span_has(file, "/include/");
}

/* "[-Wunused]", "[-Werror=unused]" and "[-Werror,-Wunused]" name one warning. */
static void set_code(struct draft *draft, struct span option) {
    span_take(&option, "-Werror,");
    if (span_take(&option, "-Werror=")) {
        field_set(&draft->code, span_of("-W"));
    }
    if (!span_is(option, "-Werror")) {
        field_add(&draft->code, "", option);
    }
}

static bool read_diagnostic(struct parser *parser, struct line *line) {
    struct span text = line->after_place;
    if (!span_take(&text, ": ") || (!is_c_family(line->place.file) && !parser->is_named)) {
        return false;
    }
    bool is_fatal = span_take(&text, "fatal error: ");
    bool is_warning = span_take(&text, "warning: ");
    if (!is_fatal && !is_warning &&
        !take_any(&text, LIST("error: ", "internal compiler error: ")) &&
        !(line->place.column && span_ends(text, ".h: No such file or directory"))) { /* gcc 3 */
        return starts_with_any(span_trim(text), LIST("note: ", "required ", "recursively ", "in "));
    }
    struct span message = text;
    struct span option = take_bracketed_end(&message, " [", "]");
    bool is_option = span_has(option, "-") && !span_has(option, "/");
    enum stage stage = is_fatal ? STAGE_SYNTAX : STAGE_TYPES;
    struct draft *draft = draft_begin(parser, stage, is_option ? message : text);
    draft->is_warning = is_warning;
    draft_set_place(draft, &line->place);
    if (is_option) {
        set_code(draft, option);
    }
    return true;
}

/* GNU ld names the object and the offset first, which change with every build. */
static bool read_symbol_error(struct parser *parser, struct span text) {
    size_t at = span_find(text, ": undefined reference to ");
    at = at == SPAN_NOT_FOUND ? span_find(text, ": multiple definition of ") : at;
    if (at == SPAN_NOT_FOUND) {
        return false;
    }
    struct span origin = span_head(text, at);
    struct span linker;
    struct place place = {0};
    split_last(origin, ": ", &linker, &origin);
    if (!take_place(&origin, &place) && !split_first(origin, ":(", &place.file, &origin) &&
        !ends_with_any(origin, LIST(".so", ".o", ".a"))) {
        return false;
    }
    struct span message = text_before(span_from(text, at + strlen(": ")), "; ");
    draft_set_place(draft_begin(parser, STAGE_LATE_CHECKS, message), &place);
    return true;
}

static bool is_driver(struct span program) {
    struct span name;
    struct span version;
    drop_suffix(&program, ".exe");
    if (split_last(program, "-", &name, &version) && version.size &&
        ascii_is_digit(version.data[0])) {
        program = name;
    }
    return !span_has(program, " ") &&
           (ends_with_any(program, LIST("/ld", "\\ld", "-ld", "ld.lld", "ld.gold", "ld.bfd", "gcc",
                                        "g++", "clang", "clang++", "cc1", "cc1plus", "collect2")) ||
            span_is(program, "ld") || span_is(program, "cc") || span_is(program, "c++"));
}

/* "/usr/bin/ld: cannot find -lm" and "gcc: error: a.c: No such file or directory" */
static bool read_driver_line(struct parser *parser, struct span text) {
    struct span program;
    struct span message;
    if (!split_first(text, ": ", &program, &message) || !is_driver(program)) {
        return false;
    }
    if (has_any(message, LIST("ld returned", "linker command failed", "symbol(s) not found",
                              "being treated as errors"))) {
        tool_failed(parser, text);
    } else if (take_any(&message, LIST("error: ", "fatal error: ")) ||
               starts_with_any(message, LIST("cannot ", "library ", "framework not found"))) {
        draft_begin(parser, STAGE_LATE_CHECKS, message);
    }
    return true;
}

/* "  12 | source" and the carets below it. Taking them spares every other parser a look. */
static bool is_excerpt(const struct line *line) {
    struct span body = line->body;
    int number = 0;
    return line->indent &&
           (span_starts(body, "|") || (span_take_int(&body, &number) && span_starts(body, " |")));
}

static bool read_line(struct parser *parser, struct line *line) {
    struct span text = line->text;
    struct span body = line->body;
    if (parser->draft.is_open && is_excerpt(line)) {
        return true;
    }
    if (span_starts(body, "\"") && drop_suffix(&body, ", referenced from:")) { /* Apple's linker */
        field_add(&draft_begin(parser, STAGE_LATE_CHECKS, span_of("undefined symbol"))->message,
                  " ", body);
        return true;
    }
    if (line->indent || !text.size) {
        return false;
    }
    if (ascii_is_digit(text.data[0]) && span_ends(text, " generated.")) {
        tool_ended(parser, 0, text);
        if (count_before(text, "error")) {
            tool_failed(parser, text);
        }
        return true;
    }
    return memchr(text.data, ':', text.size) &&
           ((line_find_place(line) && read_diagnostic(parser, line)) ||
            read_symbol_error(parser, text) || read_driver_line(parser, text));
}

const struct format gcc_format = {
    .name = "gcc",
    .reads_all = true,
    .repeats = true,
    .read_line = read_line,
};
