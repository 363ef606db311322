/* Jest, as text or with --json. */
#include "parse/format.h"

enum block { IN_NOTHING, IN_MESSAGE, IN_STACK, IN_CONSOLE };
enum { MOST_MESSAGE_LINES = 6 };

struct jest {
    enum block block;
    bool in_summary; /* "Summary of all failing tests" prints them again */
    int message_lines;
    size_t garbled_at;
    struct field garbled_title;
    struct field file;
};

/* The list of results has only a test's own name, without those of its groups. */
static struct draft *mention(struct parser *parser, enum mention kind, struct span title) {
    struct jest *jest = parser->state;
    struct draft *draft = draft_begin_test(parser, kind, title);
    struct span groups;
    split_last(title, " › ", &groups, &title);
    draft->key = span_hash(title);
    field_set(&draft->file, field_span(&jest->file));
    return draft;
}

static void begin_failure(struct parser *parser, struct span title) {
    struct jest *jest = parser->state;
    enum mention kind = jest->in_summary ? MENTION_LIST : MENTION_DETAIL;
    jest->block = IN_MESSAGE;
    jest->message_lines = 0;
    bool is_repeat = parser->draft.is_open && parser->draft.mention == kind &&
                     span_same(title, field_span(&parser->draft.test));
    if (is_repeat || span_is(title, "Console") || span_starts(title, " ") ||
        starts_with_any(title, LIST("Validation Warning", "Deprecation Warning", "Multiple configs",
                                    "Cannot log after tests"))) {
        jest->block = IN_CONSOLE;
        return;
    }
    bool is_setup =
        span_is(title, "Test suite failed to run") || span_starts(title, "Validation Error");
    struct draft *draft = mention(parser, kind, is_setup ? field_span(&jest->file) : title);
    if (is_setup) {
        field_set(&draft->message, title);
        draft->stage = STAGE_SETUP;
    }
    /* Other programs print bullets too. */
    draft->proof = parser->is_recognised || parser->is_named || is_setup ? PROOF_FIRM : PROOF_GUESS;
}

/* Of a matcher's report, only the lines that differ say anything. */
static bool is_telling(struct span message, struct span body) {
    if (starts_with_any(body, LIST("- Expected", "+ Received", "- Snapshot", "Require stack:"))) {
        return false;
    }
    if (span_has(message, "Jest encountered an unexpected token")) { /* a page of advice follows */
        return names_exception(body);
    }
    return !span_starts(message, "expect(") ||
           starts_with_any(body, LIST("Expected", "Received", "- ", "+ ", "Matcher error"));
}

static void read_failure(struct parser *parser, struct line *line) {
    struct jest *jest = parser->state;
    struct draft *draft = &parser->draft;
    struct span body = line->body;
    struct place place;
    int number = 0;
    span_take(&body, "> ");
    body = span_trim_start(body);
    if (read_javascript_frame(body, &place) || span_starts(body, "at ")) {
        if (read_javascript_frame(body, &place)) {
            draft_ascend(draft, &place);
        }
        draft->proof = PROOF_FIRM;
        jest->block = IN_STACK;
    } else if (span_take_int(&body, &number) && span_starts(body, " |")) {
        jest->block = IN_STACK;
    } else if (jest->block == IN_MESSAGE && jest->message_lines < MOST_MESSAGE_LINES &&
               is_telling(field_span(&draft->message), line->body)) {
        body = line->body;
        if (line_find_place(line) && span_take(&line->after_place, " - error ")) { /* ts-jest */
            draft_set_place(draft, &line->place);
            body = line->after_place;
            field_set(&draft->code, text_before(body, ":"));
            jest->block = IN_STACK;
        }
        field_add(&draft->message, "\n", body);
        jest->message_lines++;
    }
}

/* "FAIL project src/a.test.js (5.1 s)" */
static bool read_suite(struct parser *parser, struct span body) {
    struct jest *jest = parser->state;
    struct span project;
    bool has_failed = span_take(&body, "FAIL ");
    if (!has_failed && !span_take(&body, "PASS ")) {
        return false;
    }
    struct span remark;
    if (span_ends(body, ")")) {
        split_last(body, " (", &body, &remark);
    }
    body = span_trim(body);
    if (span_has(body, " > ") || !looks_like_path(body) ||
        !ends_with_any(body, LIST("js", "ts", "jsx", "tsx"))) {
        return false;
    }
    if (split_first(body, " ", &project, &project) && !span_has(text_before(body, " "), "/")) {
        body = span_trim(project);
    }
    draft_end(parser);
    field_set(&jest->file, body);
    tests_begin(parser);
    if (has_failed) {
        struct field failure = jest->file;
        field_add(&failure, " ", span_of("failed"));
        tool_failed(parser, field_span(&failure));
    }
    return true;
}

static bool read_summary(struct parser *parser, struct span text) {
    struct jest *jest = parser->state;
    if (span_starts(text, "Tests: ") && span_ends(text, " total")) {
        tests_tally(parser, count_before(text, "passed"), count_before(text, "failed"), text);
        jest->in_summary = false;
    } else if (span_starts(text, "Test Suites: ") && span_ends(text, " total")) {
        if (count_before(text, "failed")) {
            tool_failed(parser, text);
        }
        parser->is_partial |= span_has(text, " of ") && !span_has(text, "skipped");
    } else if (span_is(text, "Summary of all failing tests")) {
        jest->in_summary = true;
    } else if (span_starts(text, "Jest: ") && span_has(text, "threshold") &&
               has_any(text, LIST("not met", "not meet"))) {
        draft_begin(parser, STAGE_TESTS, text);
        tool_ended(parser, 0, text);
    } else if (span_starts(text, "No tests found, exiting with code ")) {
        tests_tally(parser, 0, 0, text);
        if (!span_ends(text, " 0")) {
            draft_begin(parser, STAGE_SETUP, text);
            tool_failed(parser, text);
        }
    } else {
        return false;
    }
    return true;
}

/* A garbled bullet looks like a garbled tick, but only a failure has its explanation two lines on.
 */
static bool note_garbled_title(struct parser *parser, const struct line *line) {
    struct jest *jest = parser->state;
    struct span title = line->body;
    if (line->indent != 2 || !parser->awaits_ending ||
        starts_with_any(title, LIST("✓", "√", "✕", "×")) || !take_garbled_mark(&title)) {
        return false;
    }
    field_set(&jest->garbled_title, title);
    jest->garbled_at = line->number;
    return true;
}

static void confirm_garbled_title(struct parser *parser, const struct line *line) {
    struct jest *jest = parser->state;
    if (jest->garbled_at && line->body.size) {
        if (line->number == jest->garbled_at + 2 && line->indent >= 4) {
            begin_failure(parser, field_span(&jest->garbled_title));
        }
        jest->garbled_at = 0;
    }
}

static bool read_line(struct parser *parser, struct line *line) {
    struct jest *jest = parser->state;
    struct span body = line->body;
    confirm_garbled_title(parser, line);
    if (line->indent <= 2 && span_take(&body, "● ")) {
        if (!line->indent && !span_starts(body, "Validation Error")) {
            return false;
        }
        begin_failure(parser, body);
    } else if (line->indent == 2 && span_starts(body, "console.") && is_word(body, ".")) {
        jest->block = IN_CONSOLE;
    } else if (note_garbled_title(parser, line) ||
               (line->indent <= 1 && (read_suite(parser, body) || read_summary(parser, body)))) {
        jest->block = IN_NOTHING;
    } else if (!body.size || (jest->block == IN_CONSOLE && line->indent > 2)) {
        return true;
    } else if (line->indent && (jest->block == IN_MESSAGE || jest->block == IN_STACK)) {
        read_failure(parser, line);
    } else if (jest->file.size && parser->awaits_ending && take_any(&body, LIST("✕ ", "× "))) {
        mention(parser, MENTION_PROGRESS, without_duration(body))->proof = PROOF_CRASH;
    } else {
        return parser->awaits_ending && starts_with_any(body, LIST("✓ ", "√ "));
    }
    return true;
}

static void leave(struct parser *parser) {
    ((struct jest *)parser->state)->block = IN_NOTHING;
}

/* Vitest's JSON reporter writes the same. */
static void read_json(struct parser *parser, const struct json *root) {
    if (parser->found) {
        return; /* stderr has said it all */
    }

    for (const struct json *suite = json_items(json_member(root, "testResults")); suite;
         suite = suite->next) {
        bool is_explained = !span_is(json_span(suite, "status"), "failed");
        for (const struct json *test = json_items(json_member(suite, "assertionResults")); test;
             test = test->next) {
            if (span_is(json_span(test, "status"), "failed")) {
                struct draft *draft =
                    draft_begin_test(parser, MENTION_NONE, json_span(test, "fullName"));
                field_set(&draft->file, json_span(suite, "name"));
                draft_read_trace(
                    draft, span_of(json_text(json_items(json_member(test, "failureMessages")))));
                is_explained = true;
            }
        }
        if (!is_explained) {
            struct draft *draft = draft_begin(parser, STAGE_SETUP, (struct span){0});
            field_set(&draft->file, json_span(suite, "name"));
            draft_read_trace(draft, json_span(suite, "message"));
        }
    }
    tests_tally(parser, json_int(json_member(root, "numPassedTests"), 0),
                json_int(json_member(root, "numFailedTests"), 0), span_of("tests failed"));
}

const struct format jest_format = {
    .name = "jest",
    .language = "javascript",
    .state_size = sizeof(struct jest),
    .has_ending = true,
    .read_line = read_line,
    .leave = leave,
    .json_marker = "\"numFailedTests\"",
    .read_json = read_json,
};
