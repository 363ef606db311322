/* Python tracebacks, plain, chained and grouped, and unittest. */
#include "parse/format.h"

enum block { IN_NOTHING, IN_FRAMES, IN_MESSAGE, AFTER_EXCEPTION };

struct python {
    enum block block;
    bool is_continued; /* the next traceback belongs to the open draft */
    bool is_ignored;
    bool is_doubtful; /* the last line may have been a wrapped frame, not the exception */
    bool in_group;    /* its members say more than it does */
    size_t indent;    /* of the exception's line */
    size_t rule_at;   /* the last line of equals signs */
    int ran;
    bool awaits_result;
};

static void begin_traceback(struct parser *parser, size_t indent) {
    struct python *python = parser->state;
    if (!python->is_continued || !parser->draft.is_open) {
        python->in_group = false;
        draft_begin(parser, STAGE_TESTS, span_of("Traceback (most recent call last)"))->proof =
            python->is_ignored ? PROOF_GUESS : PROOF_LOGGED;
    }
    python->block = IN_FRAMES;
    python->indent = indent;
    python->is_continued = python->is_ignored = false;
}

static void read_exception(struct parser *parser, struct span text) {
    struct python *python = parser->state;
    struct draft *draft = &parser->draft;
    if (python->in_group) {
        field_add(&draft->message, "\n", text);
    } else {
        field_set(&draft->message, text);
    }
    python->in_group |= span_has(text, " sub-exception");
    draft->is_open = true;
    if (!draft->test.size) {
        bool is_import = starts_with_any(text, LIST("ModuleNotFoundError", "ImportError"));
        draft->stage = stage_of_exception(text, is_import ? STAGE_NAMES : STAGE_TESTS);
    }
    python->block = span_ends(text, ":") ? IN_MESSAGE : AFTER_EXCEPTION;
}

static bool read_frames(struct parser *parser, struct span body, size_t indent) {
    struct python *python = parser->state;
    struct place place;
    if (read_python_frame(body, &place)) {
        draft_descend(&parser->draft, &place);
    } else if (indent > python->indent || !body.size) {
        return true;
    } else if (names_exception(body) ||
               (parser->draft.is_open && is_word(text_before(body, ": "), "._<>"))) {
        read_exception(parser, body);
        python->is_doubtful = !names_exception(body);
    } else {
        /* Other output may come between the lines of a traceback. */
        python->block = parser->draft.is_open && !span_starts(body, "===") ? IN_FRAMES : IN_NOTHING;
        return false;
    }
    return true;
}

/* "test_a (module.Class.test_a)", and after it a subtest's parameters */
static struct draft *mention(struct parser *parser, enum mention kind, struct span name) {
    struct draft *draft = draft_begin_test(parser, kind, name);
    draft->key = span_hash(text_before(name, ")"));
    draft->stage = span_has(name, "unittest.loader.") ? STAGE_SETUP : STAGE_TESTS;
    return draft;
}

static bool read_unittest(struct parser *parser, const struct line *line) {
    struct python *python = parser->state;
    struct span text = line->text;
    if (span_starts(text, "==========") && span_ends(text, "==========")) {
        python->rule_at = line->number;
        return false;
    }
    bool is_heading = python->rule_at + 1 == line->number && span_has(text, " (") &&
                      (python->rule_at || span_has(text, ": test"));
    if (is_heading && take_any(&text, LIST("FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "))) {
        mention(parser, MENTION_DETAIL, text);
        python->is_continued = true;
        python->in_group = false;
    } else if (span_has(text, " (") &&
               (drop_suffix(&text, " ... FAIL") || drop_suffix(&text, " ... ERROR"))) {
        mention(parser, MENTION_PROGRESS, span_trim(text))->proof = PROOF_CRASH;
    } else if (span_starts(text, "Ran ") && has_any(text, LIST(" test in ", " tests in "))) {
        python->ran = count_after(text, "Ran ");
        python->awaits_result = true;
    } else if ((python->awaits_result && starts_with_any(text, LIST("OK", "NO TESTS RAN"))) ||
               starts_with_any(text, LIST("FAILED (failures=", "FAILED (errors=",
                                          "FAILED (unexpected", "FAILED (skipped="))) {
        int failed = count_after(text, "(failures=") + count_after(text, "errors=") +
                     count_after(text, "unexpected successes=");
        int passed = python->ran - count_after(text, "skipped=");
        tests_tally(parser, passed > failed ? passed - failed : 0, failed, text);
        python->awaits_result = false;
    } else {
        return false;
    }
    python->block = IN_NOTHING;
    return true;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct python *python = parser->state;
    struct span body = line->body;
    size_t indent = line->indent;
    struct place place;
    if (take_any(&body, LIST("| ", "+ Exception Group "))) { /* the margin of a group */
        indent = body.size - span_trim_start(body).size;
        body = span_trim_start(body);
        python->is_continued |= python->in_group && python->block != IN_NOTHING && line->indent > 2;
    }
    if (python->is_doubtful && indent && python->block == AFTER_EXCEPTION) {
        python->block = IN_FRAMES;
    }
    python->is_doubtful = false;
    if (span_is(body, "Traceback (most recent call last):")) {
        begin_traceback(parser, indent);
    } else if (python->block == IN_FRAMES && read_frames(parser, body, indent)) {
        return true;
    } else if (python->block == IN_MESSAGE && body.size) {
        field_add(&parser->draft.message, "\n", body);
        python->block = AFTER_EXCEPTION;
    } else if (starts_with_any(body, LIST("During handling of the", "The above exception was"))) {
        python->is_continued = true;
        python->in_group &= line->indent > 0;
    } else if (span_starts(body, "Exception ignored ")) {
        python->is_ignored = true;
    } else if (indent == 2 && python->block != IN_FRAMES && read_python_frame(body, &place)) {
        /* A syntax error has no heading, and a log may lack its beginning. */
        bool is_known = python->is_continued && parser->draft.is_open;
        begin_traceback(parser, 0);
        parser->draft.is_open = is_known;
        draft_descend(&parser->draft, &place);
    } else {
        return read_unittest(parser, line);
    }
    return true;
}

static void leave(struct parser *parser) {
    struct python *python = parser->state;
    python->block = IN_NOTHING;
    python->is_continued = false;
}

const struct format python_format = {
    .name = "python",
    .language = "python",
    .state_size = sizeof(struct python),
    .read_line = read_line,
    .leave = leave,
};
