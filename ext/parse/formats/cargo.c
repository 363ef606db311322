/* cargo build, clippy, test and nextest, as text or with --message-format=json. */
#include "parse/format.h"

enum block { IN_NOTHING, IN_DIAGNOSTIC, IN_PANIC, IN_OLD_PANIC, IN_CAUSES, IN_NAMES };
enum { MOST_PANIC_LINES = 6, LONGEST_DIAGNOSTIC_GAP = 3 };

struct cargo {
    enum block block;
    bool is_running;
    bool is_nextest;
    bool runs_program; /* past the last line of `cargo run` itself */
    bool in_sections;  /* past "failures:" */
    bool in_output;    /* within "---- name stdout ----" */
    bool shows_successes;
    bool has_reason;
    bool wants_label;
    bool is_hanging; /* the label hangs below its carets */
    size_t caret_column;
    int block_lines;
    struct field started; /* "test name ... " whose result comes on a later line */
};

static enum failure_stage stage_of(struct span code, struct span message) {
    static const char *const names[] = {
        "E0404", "E0405", "E0407", "E0408", "E0411", "E0412", "E0422", "E0423", "E0424", "E0425",
        "E0426", "E0428", "E0432", "E0433", "E0531", "E0532", "E0583", "E0603", NULL};
    if (starts_with_any(code, names) || span_starts(message, "cannot find ")) {
        return STAGE_NAMES;
    }
    if (starts_with_any(code, LIST("E038", "E0373", "E0499", "E050", "E051", "E0521", "E0594",
                                   "E0596", "E0597", "E0716", "E0004")) ||
        starts_with_any(message, LIST("linking with", "lifetime may not"))) {
        return STAGE_LATE_CHECKS;
    }
    if (code.size) {
        return code.data[0] == 'E' ? STAGE_TYPES : STAGE_LATE_CHECKS;
    }
    return has_any(message,
                   LIST("expected ", "delimiter", "unterminated", "unknown start of token"))
               ? STAGE_SYNTAX
               : STAGE_LATE_CHECKS;
}

static void add_label(struct draft *draft, struct span label) {
    struct span message = field_span(&draft->message);
    if (!span_starts(label, "help:") &&
        !memmem(message.data, message.size, label.data, label.size)) {
        field_add(&draft->message, ": ", label);
    }
}

/* Lines that only sum up what came before. */
static bool read_closing_line(struct parser *parser, struct span message, bool is_warning) {
    if (is_warning && span_starts(message, "`") && span_has(message, ") generated ")) {
        tool_paused(parser);
        return true;
    }
    if (is_warning) {
        return span_starts(message, "build failed") || span_ends(message, " emitted") ||
               (message.size && ascii_is_digit(message.data[0]) && span_has(message, " not run"));
    }
    if (!starts_with_any(message, LIST("could not compile", "Could not compile", "aborting due to",
                                       "test failed", "doctest failed", "test run failed",
                                       "build failed", "could not document", "bench failed")) &&
        !ends_with_any(message, LIST(" target failed:", " targets failed:"))) {
        return false;
    }
    struct cargo *cargo = parser->state;
    if (!cargo->is_running || span_has(message, "test ")) {
        tool_ended(parser, 0, message);
        tool_failed(parser, message);
        /* Each target repeats the count, so only the largest is sure. */
        int errors = count_before(message, "previous error");
        parser->counted = errors > parser->counted ? errors : parser->counted;
    }
    return true;
}

/* Cargo's own errors have no place to confirm them, and other tools also say "error: ". */
static bool is_cargo_error(struct span message) {
    return starts_with_any(message, LIST("failed to run custom build", "failed to parse manifest",
                                         "failed to load manifest", "failed to select a version",
                                         "no matching package named", "could not find `Cargo.toml`",
                                         "linking with `", "linker `", "no test target named",
                                         "process didn't exit successfully", "failed to get `",
                                         "no such command: `"));
}

static bool is_cargo_warning(struct span message) {
    struct span speaker = text_before(message, ":"); /* a build script's "name@1.2.3" */
    return (span_has(speaker, "@") && is_word(speaker, "@._+-")) ||
           starts_with_any(message,
                           LIST("unused manifest key", "the following packages contain",
                                "profiles for the non root", "patch for the non root",
                                "virtual workspace defaulting", "output filename collision")) ||
           span_ends(speaker, "Cargo.toml");
}

static void locate_diagnostic(struct parser *parser, const struct place *place) {
    struct cargo *cargo = parser->state;
    struct draft *draft = &parser->draft;
    draft_set_place(draft, place);
    if (!draft->test.size) {
        draft->proof = cargo->is_running ? PROOF_CRASH : PROOF_FIRM;
        draft->stage = draft->is_warning
                           ? STAGE_LATE_CHECKS
                           : stage_of(field_span(&draft->code), field_span(&draft->message));
    }
}

/* "error[E0308]: mismatched types" */
static bool read_headline(struct parser *parser, struct span text, const struct place *place) {
    struct cargo *cargo = parser->state;
    struct span code = {0};
    bool is_warning = span_take(&text, "warning");
    if ((!is_warning && !span_take(&text, "error")) ||
        (span_take(&text, "[") && !split_first(text, "]", &code, &text)) ||
        !span_take(&text, ": ")) {
        return false;
    }
    cargo->block = IN_NOTHING;
    if ((span_starts(text, "Failed to parse ") && span_has(text, ".py")) ||
        (span_ends(text, ":") && span_has(text, ") at ") && !cargo->in_output)) {
        return false; /* ruff's, or ESLint's */
    }
    if (!cargo->in_output && read_closing_line(parser, text, is_warning)) {
        return true;
    }
    struct draft *draft = &parser->draft;
    if (!cargo->in_output) {
        bool is_building = parser->awaits_ending && !cargo->is_running && !is_warning;
        bool is_sure = span_starts(code, "E0") || is_building ||
                       (is_warning ? is_cargo_warning(text) : is_cargo_error(text));
        draft = draft_begin(parser, code.size ? stage_of(code, text) : STAGE_SETUP, text);
        draft->is_warning = is_warning;
        draft->proof = is_sure ? PROOF_CRASH : PROOF_GUESS;
        if (!is_sure && !is_warning && (parser->is_named || parser->is_recognised)) {
            draft->proof = PROOF_LOGGED;
        }
        if (is_warning && is_sure && !cargo->is_running) {
            draft->proof = PROOF_FIRM;
        }
        draft->is_open = draft->proof != PROOF_GUESS; /* until a place confirms it */
    } else if (is_warning || cargo->has_reason) {
        return true;
    }
    field_set(&draft->message, text);
    field_set(&draft->code, code);
    draft->line = 0;
    cargo->has_reason = cargo->wants_label = true;
    cargo->is_hanging = false;
    cargo->block = IN_DIAGNOSTIC;
    cargo->block_lines = 0;
    if (place) {
        draft->is_open = true;
        locate_diagnostic(parser, place);
    }
    return true;
}

/* Other tools indent what they quote, so only a place in Rust's own style confirms such a line. */
static bool read_indented_headline(struct parser *parser, const struct line *line) {
    struct cargo *cargo = parser->state;
    if (!line->indent || cargo->is_running || !read_headline(parser, line->body, NULL)) {
        return false;
    }
    parser->draft.is_open &= cargo->block != IN_DIAGNOSTIC;
    return true;
}

/* The primary label follows the carets, or hangs below the first of them. */
static void read_label(struct cargo *cargo, struct draft *draft, const struct line *line) {
    struct span label = span_from(line->text, cargo->caret_column);
    if (cargo->is_hanging) {
        if (label.size && label.data[0] != '|' && label.data[0] != ' ' && label.data[-1] == ' ') {
            add_label(draft, label);
        }
        cargo->wants_label = span_starts(label, "|");
        return;
    }
    const char *found = memchr(line->body.data, '^', line->body.size);
    if (!found) {
        return;
    }
    size_t caret = (size_t)(found - line->text.data);
    label = span_from(line->text, caret);
    while (label.size && ascii_is_among(label.data[0], "^-_")) {
        label = span_from(label, 1);
    }
    cargo->caret_column = caret;
    cargo->is_hanging = !label.size || !span_starts(label, " ") || span_starts(label, "  ") ||
                        span_starts(label, " -") || span_starts(label, " ^") ||
                        label.data[-1] == '-';
    cargo->wants_label = cargo->is_hanging;
    if (!cargo->is_hanging) {
        add_label(draft, span_trim(label));
    }
}

/* A lint is named in a note only at its first sighting, but clippy links to it every time. */
static void read_note(struct draft *draft, struct span note) {
    struct span before;
    struct span lint;
    if (!draft->code.size && span_has(note, "rust-clippy/") &&
        split_last(note, "#", &before, &lint)) {
        field_set(&draft->code, span_of("clippy::"));
        field_add(&draft->code, "", lint);
    } else if (span_starts(field_span(&draft->message), "linking with") &&
               has_any(note, LIST("undefined reference", "undefined symbol", "cannot find -l",
                                  "unable to find library", "LNK")) &&
               !span_has(field_span(&draft->message), "\n") &&
               split_last(note, ": ", &before, &lint)) {
        field_add(&draft->message, "\n", lint);
    }
}

static bool read_diagnostic(struct parser *parser, const struct line *line) {
    struct cargo *cargo = parser->state;
    struct draft *draft = &parser->draft;
    struct span body = line->body;
    struct place place;
    bool is_near = cargo->block_lines++ < LONGEST_DIAGNOSTIC_GAP;
    if (take_any(&body, LIST("--> ", "╭▸ "))) {
        if (!draft->line && take_place(&body, &place) &&
            (draft->is_open || parser->is_named || draft->code.size ||
             has_any(place.file, LIST(".rs", ".toml")))) {
            draft->is_open = true;
            locate_diagnostic(parser, &place);
        }
        return draft->is_open;
    }
    if (span_is(body, "Caused by:")) {
        cargo->block = draft->is_open && !draft->line ? IN_CAUSES : IN_NOTHING;
        return true;
    }
    if (span_starts(body, "|") && cargo->wants_label) {
        read_label(cargo, draft, line);
    } else if (span_starts(body, "= ") || (line->indent && !draft->line)) {
        read_note(draft, body);
    } else if (starts_with_any(body, LIST("note:", "help:"))) {
        cargo->wants_label = false;
        return true;
    }
    if (!body.size) {
        cargo->block = draft->line || !is_near ? IN_NOTHING : IN_DIAGNOSTIC;
        return true;
    }
    char first = body.data[0];
    bool is_snippet =
        ascii_is_among(first, "|=.") || (ascii_is_digit(first) && span_has(body, " |"));
    if (!is_snippet && !line->indent && (draft->line || !is_near)) {
        cargo->block = IN_NOTHING;
    }
    return is_snippet && draft->is_open;
}

static bool read_cause(struct parser *parser, const struct line *line) {
    struct cargo *cargo = parser->state;
    if (line->body.size && !line->indent && !span_is(line->body, "Caused by:")) {
        cargo->block = IN_NOTHING;
        return false;
    }
    bool is_noise = starts_with_any(line->body, LIST("cargo:", "---", "note: run with", "thread '",
                                                     "process didn't exit")) ||
                    span_has(line->body, " = ");
    if (line->indent && !is_noise) {
        field_add(&parser->draft.message, "\n", line->body);
    }
    return true;
}

/* A doc test is named for its place: "src/lib.rs - item (line 3)". */
static struct draft *mention(struct parser *parser, enum mention kind, struct span name) {
    struct place place = {0};
    struct span item;
    while (drop_suffix(&name, " - should panic") || drop_suffix(&name, " - compile fail") ||
           drop_suffix(&name, " - compile")) {
    }
    struct draft *draft = draft_begin_test(parser, kind, name);
    if (split_first(name, " - ", &place.file, &item) && span_has(item, "(line ")) {
        place.line = count_after(item, "(line ");
        draft_set_place(draft, &place);
    }
    return draft;
}

/* A doc test that panics in generated code is better placed by its name. */
static void locate_panic(struct draft *draft, const struct place *place) {
    if (!has_any(place->file, LIST("rustdoctest", "doctest_bundle"))) {
        draft_descend(draft, place);
    }
}

/* Before Rust 1.73 the message came first, in quotes: 'message', src/lib.rs:1:2 */
static void read_old_panic(struct parser *parser, struct span text) {
    struct cargo *cargo = parser->state;
    struct span rest;
    struct span message;
    struct place place;
    cargo->block = IN_OLD_PANIC;
    if (split_last(text, "', ", &message, &rest) && take_place(&rest, &place)) {
        locate_panic(&parser->draft, &place);
        text = message;
        cargo->block = IN_NOTHING;
    }
    field_add(&parser->draft.message, "\n", text);
}

/* "thread 'name' (123) panicked at src/lib.rs:1:2:" */
static bool read_panic(struct parser *parser, struct span text) {
    struct cargo *cargo = parser->state;
    struct draft *draft = &parser->draft;
    struct span thread;
    struct span rest;
    struct place place;
    if (!split_first(text, "thread '", &rest, &text) || !split_first(text, "' ", &thread, &text)) {
        return false;
    }
    bool has_overflowed = span_ends(text, "has overflowed its stack");
    if (!has_overflowed && !split_first(text, "panicked at ", &rest, &text)) {
        return false;
    }
    if (!cargo->in_output) {
        bool is_main = span_is(thread, "main");
        draft = mention(parser, MENTION_DETAIL, is_main ? field_span(&cargo->started) : thread);
        draft->proof = cargo->is_running || is_main ? PROOF_CRASH : PROOF_LOGGED;
    } else if (cargo->has_reason && !span_is(text_before(thread, "::"), "main") &&
               !span_same(thread, field_span(&draft->test))) {
        return true;
    }
    cargo->has_reason = true;
    cargo->block_lines = 0;
    draft->message.size = draft->code.size = 0;
    if (has_overflowed) {
        field_set(&draft->message, span_of("thread has overflowed its stack"));
    } else if (span_take(&text, "'")) {
        read_old_panic(parser, text);
    } else {
        cargo->block = IN_PANIC;
        if (take_place(&text, &place)) {
            locate_panic(draft, &place);
        }
    }
    return true;
}

static bool read_panic_message(struct parser *parser, const struct line *line) {
    struct cargo *cargo = parser->state;
    struct span body = line->body;
    if ((!body.size && parser->draft.message.size) || cargo->block_lines++ == MOST_PANIC_LINES ||
        starts_with_any(body,
                        LIST("note: ", "stack backtrace:", "---- ", "thread '", "failures:")) ||
        span_is(body, "FAILED") || span_is(body, "ok") ||
        (span_starts(body, "test ") && has_any(body, LIST(" ... ", "test result: ")))) {
        cargo->block = IN_NOTHING;
        return false;
    }
    if (cargo->block == IN_OLD_PANIC) {
        read_old_panic(parser, body);
    } else {
        field_add(&parser->draft.message, "\n", body);
    }
    return true;
}

/* Other ways for a test to say why it failed. */
static void read_test_output(struct parser *parser, struct span body) {
    struct cargo *cargo = parser->state;
    struct draft *draft = &parser->draft;
    struct span rest;
    struct place place;
    if (span_take(&body, "note: ") &&
        has_any(body, LIST("did not panic", "panic did not contain"))) {
        if (split_first(body, " at ", &body, &rest) && take_place(&rest, &place)) {
            draft_set_place(draft, &place);
        }
        field_add(&draft->message, "\n", body);
        cargo->has_reason = true;
    } else if (!cargo->has_reason && starts_with_any(body, LIST("Error: ", "Test executable failed",
                                                                "Test compiled successfully"))) {
        field_set(&draft->message, body);
    } else if (span_take(&body, "at ") && draft->is_in_library && take_place(&body, &place)) {
        span_take(&place.file, "./");
        draft_ascend(draft, &place); /* a frame of the backtrace */
    }
}

/* The error that `main` returns, or a test whose output is not captured. */
static bool read_returned_error(struct parser *parser, struct span text) {
    struct cargo *cargo = parser->state;
    if (cargo->runs_program && !cargo->is_running && span_starts(text, "Error: ")) {
        draft_begin(parser, STAGE_TESTS, text)->proof = PROOF_LOGGED;
        cargo->block = IN_CAUSES;
        return true;
    }
    if (!cargo->is_running || !cargo->started.size || !span_starts(text, "Error: ")) {
        return false;
    }
    struct draft *draft = mention(parser, MENTION_DETAIL, field_span(&cargo->started));
    field_set(&draft->message, text);
    draft->proof = PROOF_CRASH;
    return true;
}

/* "test name ... FAILED", "name --- FAILED" and the summary */
static bool read_test_line(struct parser *parser, struct span text) {
    struct cargo *cargo = parser->state;
    struct span name;
    struct span result;
    if (span_take(&text, "test result: ")) {
        cargo->in_output = cargo->in_sections = cargo->is_running = cargo->shows_successes = false;
        cargo->started.size = 0;
        tests_tally(parser, count_before(text, "passed"), count_before(text, "failed"),
                    text_before(text, "; finished"));
    } else if (span_take(&text, "test ") && split_first(text, " ...", &name, &result)) {
        field_set(&cargo->started, name);
        if (span_starts(result, " FAILED")) {
            mention(parser, MENTION_PROGRESS, name);
            cargo->started.size = 0;
        }
        read_returned_error(parser, span_trim(result));
    } else if (span_is(text, "FAILED") && cargo->started.size) {
        mention(parser, MENTION_PROGRESS, field_span(&cargo->started))->proof = PROOF_CRASH;
    } else if (cargo->is_running && drop_suffix(&text, " --- FAILED")) {
        mention(parser, MENTION_PROGRESS, text);
    } else if (span_take(&text, "running ") && ends_with_any(text, LIST(" test", " tests")) &&
               ascii_is_digit(text.data[0])) {
        cargo->is_running = true;
        tests_begin(parser);
    } else {
        return false;
    }
    return true;
}

/* "FAIL [   0.004s] (1/2) crate tests::name" and the lines around it */
static bool read_nextest_line(struct parser *parser, struct span body) {
    struct cargo *cargo = parser->state;
    struct span status;
    struct span rest;
    if (span_starts(body, "Starting ") && span_has(body, " across ")) {
        cargo->is_nextest = cargo->is_running = true;
        tests_begin(parser);
        return true;
    }
    if (!split_first(span_head(body, MAX_MESSAGE_SIZE), " [", &status, &rest) ||
        !is_word(status, " /-") || !split_first(rest, "s] ", &body, &rest) ||
        !is_word(span_trim(body), ".")) {
        return false;
    }
    if (span_is(status, "Summary")) {
        cargo->is_nextest = cargo->is_running = false;
        parser->is_partial |= span_has(rest, "/");
        tests_tally(parser, count_before(rest, "passed"),
                    count_before(rest, "failed") + count_before(rest, "timed out"), rest);
    } else if (starts_with_any(status, LIST("FAIL", "SIG", "TIMEOUT", "ABORT", "LEAK-FAIL")) ||
               (span_starts(status, "TRY") && !cargo->is_running && !span_ends(status, "PASS"))) {
        split_last(rest, " ", &body, &rest);
        mention(parser, cargo->is_running ? MENTION_PROGRESS : MENTION_LIST, rest);
        field_set(&cargo->started, rest);
        draft_end(parser);
        parser->awaits_ending = cargo->is_running;
    }
    return true;
}

/* The sections after a run: each failed test's output, then their names. */
static bool read_failures(struct parser *parser, const struct line *line) {
    struct cargo *cargo = parser->state;
    struct span text = line->text;
    if (span_take(&text, "---- ") && drop_suffix(&text, " stdout ----")) {
        cargo->has_reason = false;
        cargo->in_output = true;
        mention(parser, MENTION_DETAIL, text)->is_open = !cargo->shows_successes;
        cargo->block = IN_NOTHING;
    } else if (span_is(text, "failures:") || span_is(text, "successes:")) {
        cargo->in_output = false;
        cargo->in_sections = true;
        cargo->shows_successes = text.data[0] == 's';
        cargo->block = cargo->shows_successes ? IN_NOTHING : IN_NAMES;
    } else if (cargo->block == IN_NAMES && line->indent == 4 &&
               (!span_has(line->body, " ") || span_has(line->body, "(line "))) {
        mention(parser, MENTION_LIST, line->body);
    } else {
        cargo->block = cargo->block == IN_NAMES ? IN_NOTHING : cargo->block;
        return false;
    }
    return true;
}

static bool read_block(struct parser *parser, const struct line *line) {
    switch (((struct cargo *)parser->state)->block) {
    case IN_DIAGNOSTIC:
        return read_diagnostic(parser, line);
    case IN_CAUSES:
        return read_cause(parser, line);
    case IN_PANIC:
    case IN_OLD_PANIC:
        return read_panic_message(parser, line);
    default:
        return false;
    }
}

static bool read_progress(struct parser *parser, struct span body) {
    if (span_starts(body, "Finished ") &&
        has_any(body, LIST("target(s) in ", "debuginfo] in ", "[optimized] in "))) {
        tool_ended(parser, 0, body);
    } else if (starts_with_any(body, LIST("Compiling ", "Checking ")) && span_has(body, " v")) {
        struct span crate;
        split_first(body, " v", &crate, &body);
        if (!body.size || !ascii_is_digit(body.data[0])) {
            return false;
        }
        parser->is_recognised = parser->awaits_ending = true;
    } else if (span_starts(body, "Running unittests ")) {
        parser->is_recognised = parser->awaits_ending = true;
    } else if (span_starts(body, "Running `") && span_has(body, "target")) {
        ((struct cargo *)parser->state)->runs_program = true;
    } else if (span_starts(body, "process didn't exit successfully: ") &&
               has_any(body, LIST("(signal: ", "(exit code: 0x"))) {
        struct span program;
        split_last(body, "` ", &program, &body);
        field_add(&draft_begin(parser, STAGE_TESTS, span_of("the test process died"))->message, " ",
                  body);
        tests_end(parser);
    } else {
        return false;
    }
    return true;
}

/* "Diff in src/a.rs:3:" or "Diff in src/a.rs at line 3:", from `cargo fmt --check` */
static bool read_unformatted(struct parser *parser, struct span text) {
    struct place place = {0};
    if (!span_take(&text, "Diff in ") ||
        !(split_first(text, " at line ", &place.file, &text) ? span_take_int(&text, &place.line)
                                                             : take_place(&text, &place)) ||
        !span_ends(place.file, ".rs")) {
        return false;
    }
    draft_set_place(draft_begin(parser, STAGE_LATE_CHECKS, span_of("Diff in the formatting")),
                    &place);
    tool_ended(parser, 0, text);
    return true;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct cargo *cargo = parser->state;
    struct span text = line->text;
    if (cargo->block == IN_NOTHING && span_starts(text, "test ") && span_ends(text, " ... ok") &&
        !cargo->in_output) {
        cargo->started.size = 0;
        cargo->is_running = true;
        tests_begin(parser);
        return true;
    }
    if (read_block(parser, line) || (!cargo->is_nextest && read_failures(parser, line)) ||
        !text.size) {
        return true;
    }
    if (cargo->in_output && !span_starts(text, "test result: ")) {
        if (!read_panic(parser, text) && !read_headline(parser, text, NULL)) {
            read_test_output(parser, line->body);
        }
        return true;
    }
    bool is_test_line = !cargo->is_nextest && read_test_line(parser, text);
    if (strchr("tT.F", line->body.data[0]) && read_panic(parser, text)) {
        return true;
    }
    if (is_test_line || read_returned_error(parser, line->body) ||
        read_headline(parser, text, NULL) || read_unformatted(parser, text) ||
        read_progress(parser, line->body) || read_nextest_line(parser, line->body) ||
        read_indented_headline(parser, line)) {
        line->is_doubtful =
            cargo->block == IN_DIAGNOSTIC && !parser->draft.is_open && !parser->draft.is_warning;
        return true;
    }
    /* --message-format=short */
    return line_find_place(line) && span_ends(line->place.file, ".rs") &&
           span_starts(line->after_place, ": ") &&
           read_headline(parser, span_from(line->after_place, 2), &line->place);
}

static void leave(struct parser *parser) {
    ((struct cargo *)parser->state)->block = IN_NOTHING;
}

static void read_json(struct parser *parser, const struct json *root) {
    const struct json *message = json_member(root, "message");
    struct span level = json_span(message, "level");
    struct span text = json_span(message, "message");
    bool is_warning = span_is(level, "warning");
    if (span_is(json_span(root, "reason"), "build-finished")) {
        tool_ended(parser, 0, text);
        if (!json_is_true(json_member(root, "success"))) {
            tool_failed(parser, span_of("the build failed"));
        }
    }
    if ((!is_warning && !span_starts(level, "error")) ||
        read_closing_line(parser, text, is_warning)) {
        return;
    }
    struct span code = json_span(json_member(message, "code"), "code");
    struct draft *draft = draft_begin(parser, stage_of(code, text), text);
    draft->is_warning = is_warning;
    field_set(&draft->code, code);
    const struct json *span = json_items(json_member(message, "spans"));
    while (span && !json_is_true(json_member(span, "is_primary"))) {
        span = span->next;
    }
    struct place place = json_place(span, "file_name", "line_start", "column_start");
    draft_set_place(draft, &place);
    if (json_text(json_member(span, "label"))) {
        add_label(draft, json_member(span, "label")->string);
    }
}

const struct format cargo_format = {
    .name = "cargo_test",
    .language = "rust",
    .state_size = sizeof(struct cargo),
    .has_ending = true,
    .repeats = true,
    .read_line = read_line,
    .leave = leave,
    .json_marker = "{\"reason\":",
    .read_json = read_json,
};
