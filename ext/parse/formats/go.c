/* go test (also -v and -json), build and vet, and panics. */
#include "parse/format.h"

enum block { IN_NOTHING, IN_FAILURE, IN_BUILD_ERROR, IN_PANIC, IN_STACK, IN_RACE };
enum { MOST_MESSAGE_LINES = 8, MAX_LOGGED_SIZE = 1 << 18 };

struct go {
    enum block block;
    bool has_header;    /* "# package", after which compiler errors need no column */
    int passed, failed; /* in this package */
    int message_lines;
    int logged_lines;
    bool has_complaint; /* the draft is placed at a line that sounds like a failure */
    struct field race;  /* the first frame of a data race */
    struct field running;
    struct field last_failed;
    struct field function; /* of the frame whose file comes next */
    struct buffer logged;  /* "\nTest\tline" for what -v prints before it gives the result */
};

/* t.Log and t.Error print alike, so only the wording can tell them apart. */
static bool is_complaint(struct span text) {
    return has_any(text, LIST("rror", "ail", "want", "xpect", "got", "should", "!=", "mismatch"));
}

/* One line of what a test logged, which testify spreads over labelled lines. */
static void add_logged(struct go *go, struct draft *draft, struct span text) {
    struct place place;
    struct span rest = text;
    if (take_place(&rest, &place) && span_ends(place.file, ".go")) {
        bool is_testify = span_is(rest, ":");
        if (!draft->line || (is_testify && !span_starts(field_span(&draft->message), "Error"))) {
            draft_set_place(draft, &place);
            draft->message.size = 0;
            go->message_lines = 0;
        } else if (!go->has_complaint && is_complaint(rest)) {
            draft_set_place(draft, &place);
        }
        go->has_complaint |= is_testify || is_complaint(rest);
        struct span race = field_span(&go->race);
        if (span_has(rest, "race detected") && take_place(&race, &place)) {
            draft_set_place(draft, &place);
            go->race.size = 0;
        }
        text = span_from(rest, 1);
    } else if (starts_with_any(text, LIST("Error Trace:", "Test:"))) {
        return;
    } else if (span_take(&text, "Error:")) {
        field_add(&draft->message, "\n", span_of("Error:"));
        field_add(&draft->message, " ", span_trim(text));
        return;
    }
    if (go->message_lines++ < MOST_MESSAGE_LINES) {
        field_add(&draft->message, "\n", span_trim(text));
    }
}

static void remember_logged(struct parser *parser, struct span text) {
    struct go *go = parser->state;
    if (go->logged.size > MAX_LOGGED_SIZE) {
        buffer_truncate(&go->logged, 0);
    }
    if (go->logged_lines++ < 4 * MOST_MESSAGE_LINES) {
        buffer_printf(&go->logged, "\n%.*s\t%.*s", SPAN_FORMAT(field_span(&go->running)),
                      SPAN_FORMAT(text));
    }
    if (go->logged.failed) {
        parser_out_of_memory(parser);
    }
}

static void recall_logged(struct go *go, struct draft *draft) {
    char start[sizeof draft->test.data + sizeof "\n\t"];
    sqlite3_snprintf(sizeof start, start, "\n%.*s\t", SPAN_FORMAT(field_span(&draft->test)));
    struct span rest = buffer_span(&go->logged);
    struct span before;
    while (split_first(rest, start, &before, &rest)) {
        add_logged(go, draft, text_before(rest, "\n"));
    }
}

static bool is_subtest(struct span test, struct span parent) {
    return test.size > parent.size && test.data[parent.size] == '/' &&
           span_same(span_head(test, parent.size), parent);
}

/* A test that only failed through its subtests is not one more failure. */
static void read_failure(struct parser *parser, struct span test) {
    struct go *go = parser->state;
    struct draft *draft = &parser->draft;
    if (draft->is_open && !draft->message.size && is_subtest(test, field_span(&draft->test))) {
        draft->is_open = false;
        go->failed--;
    }
    draft_begin_test(parser, MENTION_NONE, test);
    go->message_lines = 0;
    go->has_complaint = false;
    recall_logged(go, draft);
    draft->is_open = draft->message.size || !is_subtest(field_span(&go->last_failed), test);
    go->failed += draft->is_open;
    field_set(&go->last_failed, test);
    go->block = IN_FAILURE;
}

static bool read_test_line(struct parser *parser, struct span body) {
    struct go *go = parser->state;
    if (take_any(&body, LIST("=== RUN", "=== CONT", "=== NAME", "=== PAUSE"))) {
        field_set(&go->running, span_trim(body));
        go->logged_lines = 0;
        go->block = IN_NOTHING;
        tests_begin(parser);
    } else if (span_starts(body, "Benchmark") && is_word(body, "/_-#=")) {
        field_set(&go->running, body);
        go->logged_lines = 0;
        go->block = IN_NOTHING;
    } else if (span_take(&body, "--- FAIL: ")) {
        read_failure(parser, text_before(body, " "));
    } else if (starts_with_any(body, LIST("--- PASS: ", "--- SKIP: "))) {
        go->passed += span_starts(body, "--- PASS");
        go->block = IN_NOTHING;
    } else {
        return false;
    }
    return true;
}

/* "ok  <tab>package<tab>0.1s" */
static bool read_package_result(struct parser *parser, struct span text) {
    struct go *go = parser->state;
    struct span rest = text;
    bool has_failed = take_any(&rest, LIST("FAIL\t", "FAIL    "));
    bool is_bare = (span_is(text, "FAIL") || span_is(text, "PASS")) &&
                   (parser->is_recognised || parser->draft.is_open || parser->is_named);
    if (!has_failed && !is_bare &&
        !take_any(&rest, LIST("ok  \t", "ok      ", "?   \t", "?       "))) {
        return false;
    }
    has_failed |= span_is(text, "FAIL");
    parser->draft.is_open |= has_failed && go->block == IN_PANIC;
    if (has_failed && !go->failed) {
        tests_end(parser);
        tool_ended(parser, 0, text);
    } else {
        tests_tally(parser, go->passed, go->failed, text);
    }
    if (has_failed && !is_bare) {
        tool_failed(parser, text_before(text, "\t0."));
    } else if (has_failed) {
        run_failed(parser);
    }
    parser->ran_tests |= !is_bare && !span_has(rest, "[no test");
    go->passed = go->failed = 0;
    go->running.size = 0;
    go->block = IN_NOTHING;
    buffer_truncate(&go->logged, 0);
    return true;
}

static bool begin_panic(struct parser *parser, struct span text) {
    struct go *go = parser->state;
    if (!starts_with_any(text, LIST("panic: ", "fatal error: "))) {
        return false;
    }
    struct draft *draft = &parser->draft;
    if (go->block != IN_FAILURE) {
        draft_begin_test(parser, MENTION_NONE, field_span(&go->running));
        draft->proof = go->running.size ? PROOF_FIRM : PROOF_CRASH;
        draft->is_open = false;                              /* until its goroutines confirm it */
        draft->key = go->running.size ? 0 : draft->position; /* packages may panic alike */
    }
    field_set(&draft->message, text_before(text, " [recovered"));
    draft->line = 0;
    go->block = IN_PANIC;
    go->message_lines = 0;
    return true;
}

/* A standard package lies in a folder src/NAME, wherever Go is installed. */
static bool is_standard_frame(struct span function, struct span file) {
    struct span package = text_before(function, ".");
    struct span folder;
    struct span name;
    if (!split_last(file, "/", &folder, &name) || folder.size < package.size) {
        return false;
    }
    return span_same(span_from(folder, folder.size - package.size), package) &&
           span_ends(span_head(folder, folder.size - package.size), "/src/");
}

static bool read_panic(struct parser *parser, struct line *line) {
    struct go *go = parser->state;
    struct draft *draft = &parser->draft;
    if (span_starts(line->text, "goroutine ")) {
        draft->is_open = true;
        parser->is_partial = true;
        go->block = IN_STACK;
    } else if (go->block == IN_PANIC) {
        if (line->indent == 2 && span_starts(line->body, "Test") && !draft->test.size) {
            field_set(&draft->test, text_before(line->body, " ")); /* the one that timed out */
        }
        go->block = go->message_lines++ < MOST_MESSAGE_LINES ? IN_PANIC : IN_NOTHING;
        return line->indent || span_starts(line->text, "[signal ");
    } else if (line->indent && line_find_place(line)) {
        if (!is_standard_frame(field_span(&go->function), line->place.file)) {
            draft_ascend(draft, &line->place);
        }
    } else if (span_ends(line->text, ")") || span_starts(line->text, "created by ")) {
        field_set(&go->function, line->text);
    } else {
        go->block = IN_NOTHING;
        return false;
    }
    return true;
}

static bool read_build_error(struct parser *parser, struct line *line) {
    struct go *go = parser->state;
    struct span text = line->text;
    struct place place;
    take_any(&text, LIST("vet: ", "vet.exe: "));
    if (line->indent || !take_place(&text, &place) || !span_ends(place.file, ".go") ||
        !span_take(&text, ": ") || span_starts(text, " ") ||
        (!place.column && !go->has_header && go->running.size)) {
        return false;
    }
    if (span_is(text, "too many errors")) {
        parser->is_partial = true;
        return true;
    }
    enum failure_stage stage = go->has_header ? STAGE_TYPES : STAGE_LATE_CHECKS;
    if (starts_with_any(text, LIST("syntax error", "expected "))) {
        stage = STAGE_SYNTAX;
    }
    struct draft *draft = draft_begin(parser, stage, text);
    draft_set_place(draft, &place);
    draft->proof = place.column || go->has_header ? PROOF_FIRM : PROOF_LOGGED;
    go->block = IN_BUILD_ERROR;
    return true;
}

/* The report of a data race lies between two rules, before the test's own line about it. */
static void read_race(struct go *go, struct line *line) {
    if (span_starts(line->text, "=====")) {
        go->block = IN_NOTHING;
    } else if (!go->race.size && line_find_place(line) && !is_library_file(line->place.file)) {
        field_set(&go->race, line->body);
    }
}

static bool read_module_error(struct parser *parser, struct span text) {
    bool is_error = span_take(&text, "go: ") &&
                    has_any(text, LIST("go.mod file not found", "missing go.sum entry",
                                       "cannot find main module", "errors parsing go.mod",
                                       "updates to go.mod needed", "go.mod requires go",
                                       "inconsistent vendoring", "unknown revision"));
    if (is_error) {
        draft_begin(parser, STAGE_SETUP, text)->proof = PROOF_CRASH;
    }
    return is_error;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct go *go = parser->state;
    struct span text = line->text;
    if (!text.size || read_test_line(parser, line->body) || read_package_result(parser, text)) {
        return true;
    }
    if (go->block == IN_PANIC || go->block == IN_STACK) {
        return read_panic(parser, line);
    }
    if (go->block == IN_RACE || span_is(text, "WARNING: DATA RACE")) {
        go->block = IN_RACE;
        read_race(go, line);
    } else if (go->block == IN_FAILURE &&
               (line->indent || span_starts(field_span(&parser->draft.test), "Example"))) {
        if (begin_panic(parser, text)) {
            return true;
        }
        add_logged(go, &parser->draft, line->body); /* an example's output is not indented */
    } else if (text.data[0] == '\t' && go->block == IN_BUILD_ERROR) {
        if (starts_with_any(line->body, LIST("have ", "want "))) {
            field_add(&parser->draft.message, "\n", line->body);
        }
    } else if (line->indent && go->running.size) {
        remember_logged(parser, line->body);
    } else if (span_take(&text, "# ") && is_word(text_before(text, " ["), "./-_[]")) {
        go->has_header = true;
        return false;
    } else {
        return begin_panic(parser, text) || read_module_error(parser, text) ||
               read_build_error(parser, line);
    }
    return true;
}

static void read_json(struct parser *parser, const struct json *event) {
    struct go *go = parser->state;
    struct span test = json_span(event, "Test");
    struct span output = json_span(event, "Output");
    if (test.size) {
        field_set(&go->running, test);
    }
    while (output.size) {
        struct line line;
        line_init(&line, span_take_until(&output, '\n'));
        read_line(parser, &line);
    }
}

static void leave(struct parser *parser) {
    ((struct go *)parser->state)->block = IN_NOTHING;
}

static void release(struct parser *parser) {
    buffer_free(&((struct go *)parser->state)->logged);
}

const struct format go_format = {
    .name = "go_test",
    .language = "go",
    .state_size = sizeof(struct go),
    .repeats = true,
    .read_line = read_line,
    .leave = leave,
    .release = release,
    .json_marker = "\"Action\":",
    .read_json = read_json,
};
