/* "file:line[:column]: message" from any other tool, and the lines with which build tools and
 * other test runners say that they failed. */
#include "parse/format.h"

enum severity { SEVERITY_UNSTATED, SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

/* Steps over "error: ", "Warning - " or "error CS1002: ". */
static enum severity take_severity(struct span *text, struct span *code) {
    static const struct {
        const char *word;
        enum severity severity;
    } words[] = {{"fatal error", SEVERITY_ERROR}, {"error", SEVERITY_ERROR},
                 {"fatal", SEVERITY_ERROR},       {"warning", SEVERITY_WARNING},
                 {"note", SEVERITY_NOTE},         {"information", SEVERITY_NOTE},
                 {"info", SEVERITY_NOTE},         {"help", SEVERITY_NOTE}};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t size = strlen(words[i].word);
        struct span rest = span_from(*text, size);
        struct span word;
        if (!span_is_ignoring_case(span_head(*text, size), words[i].word)) {
            continue;
        }
        if (take_any(&rest, LIST(": ", " - "))) {
            *text = rest;
            return words[i].severity;
        }
        if (span_take(&rest, " ") && split_first(rest, ": ", &word, &rest) && is_word(word, "") &&
            ascii_is_digit(word.data[word.size - 1])) {
            *code = word;
            *text = rest;
            return words[i].severity;
        }
    }
    return SEVERITY_UNSTATED;
}

/* The less a line looks like a diagnostic, and not like a log or `grep -n`, the less it proves. */
static enum proof proof_of(const struct parser *parser, const struct line *line,
                           enum severity severity, bool has_code) {
    if (severity == SEVERITY_UNSTATED) {
        return line->place.column || parser->is_named ? PROOF_LOGGED : PROOF_GUESS;
    }
    return line->place.column || has_code ? PROOF_CRASH : PROOF_LOGGED;
}

static bool read_diagnostic(struct parser *parser, const struct line *line) {
    struct span text = line->after_place;
    struct span code = {0};
    if (!take_any(&text, LIST(": ", " - ", " : ")) || !text.size || text.data[0] == ' ') {
        return false;
    }
    enum severity severity = take_severity(&text, &code);
    bool is_doubtful = line->indent || span_ends(text_before(text, ":"), "Warning") ||
                       span_starts(text, "in ") ||
                       span_has(text_before(line->place.file, "/"), " ");
    if (severity == SEVERITY_NOTE || (severity == SEVERITY_UNSTATED && is_doubtful)) {
        return false;
    }
    if (!code.size && severity != SEVERITY_UNSTATED) {
        code = take_bracketed_end(&text, " [", "]");
    }
    struct draft *draft = draft_begin(parser, STAGE_LATE_CHECKS, text);
    draft->is_warning = severity == SEVERITY_WARNING;
    draft->proof = proof_of(parser, line, severity, code.size);
    draft_set_place(draft, &line->place);
    field_set(&draft->code, code);
    return true;
}

static struct span property(struct span properties, const char *name) {
    while (properties.size) {
        struct span value = span_take_until(&properties, ',');
        if (span_take(&value, name)) {
            return value;
        }
    }
    return (struct span){0};
}

/* "::error file=a.py,line=1::message", for GitHub Actions. It often repeats a tool's own report. */
static bool read_annotation(struct parser *parser, struct span text) {
    struct span properties;
    struct place place = {0};
    if (!span_take(&text, "::error ") || !split_first(text, "::", &properties, &text)) {
        return false;
    }
    struct span line = property(properties, "line=");
    place.file = property(properties, "file=");
    span_take_int(&line, &place.line);
    struct draft *draft = draft_begin(parser, STAGE_LATE_CHECKS, text_before(text, "%0A"));
    draft->proof = PROOF_LOGGED;
    draft_set_place(draft, &place);
    return true;
}

static bool reports_failure(struct span body) {
    struct span rest = body;
    int count = 0;
    if (span_take_int(&rest, &count)) { /* Mocha, Bun, Playwright, RSpec, Minitest, ExUnit */
        return (count && (span_is(rest, " failing") || span_is(rest, " fail") ||
                          span_is(rest, " failed"))) ||
               (starts_with_any(rest, LIST(" example", " runs, ", " tests, ")) &&
                count_before(rest, "failure"));
    }
    if (starts_with_any(body, LIST("make", "gmake", "mingw32-make"))) {
        return span_has(body, ": *** ") && !span_ends(body, "(ignored)");
    }
    return starts_with_any(
        body, LIST("npm ERR! code", "npm error code", "npm error Lifecycle", "npm ERR! Lifecycle",
                   "npm error Missing script", "npm ERR! Test failed", "ELIFECYCLE ",
                   "[ELIFECYCLE]", "ERR_PNPM_", "error Command failed with exit code",
                   "ninja: build stopped", "Process completed with exit code", "Build FAILED.",
                   "Failed!  - Failed:", "Failed to compile.", "FAILURES!",
                   "The following tests FAILED:", "CMake Error", "ERROR  run failed",
                   "- exit code: ", "- files were modified by this hook", "ruff failed"));
}

/* What sh, bash, zsh, cmd, PowerShell and `python -m` say of a program that is not there. */
static bool read_missing_program(struct parser *parser, struct span text) {
    if (!has_any(text, LIST(" not ", "No module"))) {
        return false;
    }
    struct span speaker = text_before(text, ": ");
    bool is_shell = ends_with_any(speaker, LIST("sh", "sh.exe")) && is_word(speaker, "/._-");
    bool is_missing =
        (is_shell && (span_ends(text, ": not found") || span_has(text, ": command not found"))) ||
        (span_starts(span_from(text, speaker.size), ": No module named ") &&
         span_has(speaker, "python")) ||
        (starts_with_any(text, LIST("'", "The term '")) &&
         span_has(text, "' is not recognized as "));
    if (is_missing) {
        draft_begin(parser, STAGE_SETUP, text)->proof = PROOF_LOGGED;
    }
    return is_missing;
}

static bool read_line(struct parser *parser, struct line *line) {
    if (line->indent <= 2 && reports_failure(line->body)) {
        run_failed(parser);
        return false;
    }
    return read_annotation(parser, line->text) || read_missing_program(parser, line->text) ||
           (line_find_place(line) && read_diagnostic(parser, line));
}

const struct format generic_format = {
    .name = "generic",
    .first_bytes = "0123456789mgnE[ePBFTC-:rsbzp/'D",
    .reads_places = true,
    .yields = true,
    .repeats = true,
    .read_line = read_line,
};
