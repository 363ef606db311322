/* Node's uncaught errors, and `node --test` with the spec or the TAP reporter. */
#include "parse/format.h"

enum block { IN_NOTHING, IN_MESSAGE, IN_STACK, IN_TAP, IN_TAP_ERROR, IN_TAP_STACK };
enum { MOST_MESSAGE_LINES = 3, EXCERPT_LINES = 5 };

struct node {
    enum block block;
    int message_lines;
    bool has_error;       /* the TAP block has that key, so its values need not stand in */
    bool in_recap;        /* past "failing tests:" */
    size_t result_indent; /* of the last result */
    size_t key_indent;    /* of the keys in a TAP block */
    int passed;
    size_t origin_at; /* the line "file.js:4" above an excerpt of source */
    size_t caret_at;
    int origin_line;
    struct field origin;
};

static void begin_block(struct node *node, enum block block) {
    node->block = block;
    node->message_lines = 0;
}

static void add_message_line(struct parser *parser, struct span text) {
    struct node *node = parser->state;
    if (node->message_lines++ < MOST_MESSAGE_LINES) {
        field_add(&parser->draft.message, "\n", text);
    }
}

/* Only an uncaught error comes with an excerpt; a logged one needs a frame to be believed. */
static bool begin_error(struct parser *parser, struct line *line) {
    struct node *node = parser->state;
    struct span text = line->text;
    bool has_excerpt = node->caret_at && line->number <= node->caret_at + 2;
    bool has_origin = node->origin_at && line->number <= node->origin_at + EXCERPT_LINES;
    if (has_excerpt) {
        span_take(&text, "[");
    }
    if (line->indent || (!names_exception(text) && !(has_excerpt && has_origin))) {
        return false;
    }
    struct draft *draft = draft_begin(parser, stage_of_exception(text, STAGE_TESTS), text);
    draft->proof = has_excerpt ? PROOF_CRASH : PROOF_LOGGED;
    draft->is_open = has_excerpt && has_origin;
    line->is_doubtful = !draft->is_open;
    if (has_origin) {
        draft_ascend(draft, &(struct place){field_span(&node->origin), node->origin_line, 0});
    }
    struct place place;
    if (!draft->line && span_starts(text, "SyntaxError") && find_place(text, &place)) {
        draft_set_place(draft, &place);
    }
    node->caret_at = node->origin_at = 0;
    begin_block(node, IN_MESSAGE);
    node->message_lines = span_ends(text, ":") ? 1 : MOST_MESSAGE_LINES;
    return true;
}

static bool read_error(struct parser *parser, struct line *line) {
    struct node *node = parser->state;
    struct draft *draft = &parser->draft;
    struct place place;
    if (span_starts(line->body, "at ") && line->indent) {
        if (read_javascript_frame(line->body, &place)) {
            draft_ascend(draft, &place);
            draft->is_open |= draft->mention == MENTION_NONE;
        }
        line->is_doubtful = !draft->is_open && !draft->test.size; /* another language's frame */
        node->block = IN_STACK;
    } else if (node->block == IN_MESSAGE && (line->indent || !draft->test.size)) {
        if (ends_with_any(line->body, LIST(" subtest failed'", " subtests failed'"))) {
            draft->is_open = false;
        }
        add_message_line(parser, line->body);
        node->block = node->message_lines > 8 * MOST_MESSAGE_LINES ? IN_NOTHING : IN_MESSAGE;
        return (draft->is_open || draft->test.size) && line->indent;
    } else {
        return line->indent && draft->test.size;
    }
    return true;
}

static struct span unquoted(struct span text) {
    bool is_quoted = text.size > 1 && strchr("'\"`", text.data[0]);
    return is_quoted ? span_from(span_head(text, text.size - 1), 1) : text;
}

static void read_tap_key(struct parser *parser, struct span body) {
    struct node *node = parser->state;
    struct draft *draft = &parser->draft;
    struct place place;
    node->block = IN_TAP;
    node->has_error |= span_starts(body, "error: ");
    if (span_is(body, "...")) {
        node->block = IN_NOTHING;
    } else if (span_is(body, "failureType: 'subtestsFailed'")) {
        draft->is_open = false;
    } else if (span_take(&body, "location: ") &&
               (body = unquoted(body), take_place(&body, &place))) {
        draft_set_place(draft, &place);
        draft->is_in_library = true; /* where the test starts; a frame is better */
    } else if (span_is(body, "error: |-")) {
        begin_block(node, IN_TAP_ERROR);
    } else if (span_take(&body, "error: ") || (span_take(&body, "message: ") &&
                                               !span_is(body, "failed") && !draft->message.size)) {
        field_set(&draft->message, unquoted(body));
    } else if (span_take(&body, "name: ")) { /* as the spec reporter words it */
        struct field message = draft->message;
        field_set(&draft->message, unquoted(body));
        field_add(&draft->message, ": ", field_span(&message));
    } else if (starts_with_any(body, LIST("expected: ", "actual: ", "actual  : ")) &&
               !node->has_error) {
        add_message_line(parser, body);
    } else if (span_starts(body, "stack: |")) {
        node->block = IN_TAP_STACK;
    } else if ((span_take(&body, "at: ") && find_place(body, &place)) ||
               read_javascript_frame(body, &place)) { /* Mocha prints a bare stack */
        draft_ascend(draft, &place);
    } else if (!draft->message.size && names_exception(body)) {
        field_set(&draft->message, body);
    }
}

/* Other producers of TAP explain a failure in comments. */
static void read_tap_comment(struct parser *parser, struct span text) {
    struct place place;
    if (!parser->draft.line && find_place(text, &place)) {
        draft_ascend(&parser->draft, &place);
    } else {
        add_message_line(parser, text);
    }
}

static bool read_tap_block(struct parser *parser, const struct line *line) {
    struct node *node = parser->state;
    struct span function;
    struct span body = line->body;
    struct place place;
    if (span_take(&body, "#") && line->indent + 2 == node->key_indent &&
        node->message_lines < EXCERPT_LINES &&
        !starts_with_any(body, LIST(" Subtest", " tests ", " pass ", " fail "))) {
        read_tap_comment(parser, span_trim(body));
        return true;
    }
    if (line->indent < node->key_indent) {
        node->block = IN_NOTHING;
        return false;
    }
    if (line->indent == node->key_indent || node->block == IN_TAP) {
        read_tap_key(parser, body);
    } else if (node->block == IN_TAP_ERROR) {
        add_message_line(parser, body);
    } else if (node->block == IN_TAP_STACK) {
        span_take(&body, "at ");
        split_first(body, " (", &function, &body);
        if (take_place(&body, &place)) {
            draft_ascend(&parser->draft, &place);
        }
    }
    return true;
}

static bool read_result(struct parser *parser, const struct line *line) {
    struct node *node = parser->state;
    struct span body = line->body;
    int number = 0;
    if (span_take(&body, "not ok ") && span_take_int(&body, &number)) {
        take_any(&body, LIST(" - ", " "));
        draft_begin_test(parser, MENTION_NONE, body)->is_open =
            !has_any(body, LIST("# TODO", "# SKIP"));
        node->key_indent = line->indent + 2;
        node->has_error = false;
        begin_block(node, IN_TAP);
    } else if (span_ends(body, " failing tests:") && take_garbled_mark(&body)) {
        node->in_recap = true;
        node->block = IN_NOTHING;
    } else if ((span_ends(body, "ms)") || span_has(body, "ms) # ")) && take_garbled_mark(&body)) {
        /* In the recap every test has failed, whatever became of its symbol. */
        bool has_failed = node->in_recap || span_starts(line->body, "✖");
        if (!has_failed && !span_starts(line->body, "✔")) {
            return false;
        }
        bool is_suite = line->indent < node->result_indent && !node->in_recap;
        node->result_indent = line->indent;
        node->block = IN_NOTHING;
        if (has_failed && !is_suite) {
            draft_begin_test(parser, node->in_recap ? MENTION_DETAIL : MENTION_PROGRESS,
                             without_duration(body))
                ->is_open = span_ends(body, "ms)"); /* not a TODO */
            begin_block(node, IN_MESSAGE);
        }
    } else if (node->in_recap && span_starts(body, "test at ")) {
        node->block = IN_NOTHING;
    } else {
        return false;
    }
    return true;
}

/* "ℹ pass 1" or "# fail 2" */
static bool read_count(struct parser *parser, struct span text) {
    struct node *node = parser->state;
    struct span rest = text;
    if (span_is(text, "# ok") && node->passed) { /* tape counts no failures when it has none */
        tests_tally(parser, node->passed, 0, text);
        node->passed = 0;
        return true;
    }
    if (!(span_take(&rest, "# ") || take_garbled_mark(&rest)) ||
        !ascii_is_digit(text.data[text.size - 1])) {
        return false;
    }
    rest = span_trim_start(rest);
    if (span_starts(rest, "pass ")) {
        node->passed = count_after(rest, "pass ");
    } else if (span_starts(rest, "fail ")) {
        tests_tally(parser, node->passed, count_after(rest, "fail "), rest);
        node->in_recap = false;
        node->passed = 0;
    } else if (span_starts(rest, "cancelled ") && count_after(rest, "cancelled ")) {
        tool_failed(parser, rest);
    } else {
        return false;
    }
    node->block = IN_NOTHING;
    return true;
}

/* "Node.js v20.1.0", which a sentence about versions is not */
static bool is_crash_trailer(struct span text) {
    int part = 0;
    return span_take(&text, "Node.js v") && span_take_int(&text, &part) && span_take(&text, ".") &&
           span_take_int(&text, &part) && span_take(&text, ".") && span_take_int(&text, &part) &&
           !text.size;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct node *node = parser->state;
    struct span body = line->body;
    if (!body.size || (node->block >= IN_TAP && read_tap_block(parser, line)) ||
        read_result(parser, line) || read_count(parser, line->text)) {
        return true;
    }
    if (span_starts(line->text, "Node.js v") && node->block != IN_NOTHING) {
        parser->draft.is_open = true;
        parser->draft.proof = PROOF_CRASH;
        node->block = IN_NOTHING;
        return true;
    }
    if (is_crash_trailer(line->text)) {
        run_failed(parser); /* the error itself was cut off */
        return true;
    }
    if (body.data[0] == '^' && span_ends(body, "^")) {
        node->caret_at = line->number;
        return false;
    }
    if (line_find_place(line) && !line->indent && !line->after_place.size && !line->place.column) {
        field_set(&node->origin, line->place.file);
        node->origin_line = line->place.line;
        node->origin_at = line->number;
        return false;
    }
    return begin_error(parser, line) || (node->block != IN_NOTHING && read_error(parser, line));
}

static void leave(struct parser *parser) {
    ((struct node *)parser->state)->block = IN_NOTHING;
}

const struct format node_format = {
    .name = "node",
    .language = "javascript",
    .state_size = sizeof(struct node),
    .read_line = read_line,
    .leave = leave,
};
