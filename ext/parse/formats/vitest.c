/* Vitest's default and verbose reporters. */
#include "parse/format.h"

enum block { IN_NOTHING, IN_HEADING, IN_MESSAGE, IN_STACK };
enum { MOST_MESSAGE_LINES = 3, MAX_SHARERS_SIZE = 1 << 20 };

struct vitest {
    enum block block;
    bool in_report; /* past the first rule, where failures are explained */
    int message_lines;
    uint64_t last_heading;
    struct field file;
    struct buffer sharers; /* the headings, one to a line, of other tests with the same error */
};

/* Starts a mention of "|project| file > group > name", any part of which may be missing. */
static struct draft *mention(struct parser *parser, enum mention kind, struct span title) {
    struct vitest *vitest = parser->state;
    struct span file = field_span(&vitest->file);
    struct span first = text_before(text_before(title, " > "), " [ ");
    struct span project;
    bool is_file = ends_with_any(first, LIST(".js", ".ts", ".jsx", ".tsx", ".mjs", ".mts", ".cjs"));
    bool is_whole_file = is_file && !span_has(title, " > ");
    if (is_file) {
        file = first;
        if (!(span_starts(file, "|") && split_first(file, "| ", &project, &file))) {
            split_first(file, "  ", &project, &file);
        }
        title = is_whole_file ? file : span_from(title, first.size + strlen(" > "));
    }
    struct draft *draft = draft_begin_test(parser, kind, title);
    draft->stage = is_whole_file ? STAGE_SETUP : STAGE_TESTS;
    field_set(&draft->file, file);
    split_last(title, " > ", &project, &title);
    draft->key = span_hash(title);
    return draft;
}

static void end_failure(struct parser *parser) {
    struct vitest *vitest = parser->state;
    vitest->block = IN_NOTHING;
    if (!vitest->sharers.size) {
        return;
    }
    struct draft first = parser->draft;
    struct place place = {field_span(&first.file), first.line, first.column};
    for (struct span rest = buffer_span(&vitest->sharers); rest.size;) {
        struct draft *draft = mention(parser, MENTION_DETAIL, span_take_until(&rest, '\n'));
        draft->message = first.message;
        if (first.line) {
            draft_set_place(draft, &place);
        }
    }
    buffer_truncate(&vitest->sharers, 0);
}

static void read_heading(struct parser *parser, struct span title) {
    struct vitest *vitest = parser->state;
    if (vitest->block == IN_HEADING && vitest->sharers.size < MAX_SHARERS_SIZE) {
        buffer_printf(&vitest->sharers, "%.*s\n", SPAN_FORMAT(title));
        if (vitest->sharers.failed) {
            parser_out_of_memory(parser);
        }
        return;
    }
    end_failure(parser);
    /* A test with several errors has a heading for each. */
    uint64_t heading = span_hash(title);
    if (heading != vitest->last_heading) {
        mention(parser, MENTION_DETAIL, title);
        vitest->block = IN_HEADING;
    }
    vitest->last_heading = heading;
    vitest->in_report = true;
    vitest->message_lines = 0;
}

static void read_failure(struct parser *parser, struct span body) {
    struct vitest *vitest = parser->state;
    struct draft *draft = &parser->draft;
    struct place place;
    struct span rest = body;
    if (read_vitest_frame(body, &place) ||
        (span_take(&rest, "File: ") && take_place(&rest, &place)) ||
        read_javascript_frame(body, &place)) {
        draft_ascend(draft, &place);
        vitest->block = IN_STACK;
    } else if (!body.size || starts_with_any(body, LIST("Require stack:", "❯ ", "Plugin: "))) {
        vitest->block = draft->message.size ? IN_STACK : vitest->block;
    } else if (vitest->block != IN_STACK && vitest->message_lines++ < MOST_MESSAGE_LINES) {
        field_add(&draft->message, "\n", body);
        vitest->block = IN_MESSAGE;
    }
}

/* "⎯⎯⎯ Unhandled Rejection ⎯⎯⎯" */
static void read_rule(struct parser *parser, struct span body) {
    struct vitest *vitest = parser->state;
    end_failure(parser);
    vitest->in_report = true;
    bool is_setup = has_any(body, LIST("Startup Error ", "Collect Error "));
    if (is_setup ||
        has_any(body, LIST("Unhandled Rejection ", "Uncaught Exception ", "Unhandled Error "))) {
        draft_begin(parser, is_setup ? STAGE_SETUP : STAGE_TESTS, (struct span){0});
        vitest->block = IN_MESSAGE;
        vitest->message_lines = 0;
    }
}

static bool read_summary(struct parser *parser, struct span body) {
    struct vitest *vitest = parser->state;
    bool is_ours = parser->is_recognised || parser->is_named;
    if (span_starts(body, "Test Files  ") || (is_ours && span_starts(body, "Errors  "))) {
        end_failure(parser);
        parser->is_recognised = true;
        if (count_before(body, "failed") || count_before(body, "error")) {
            tool_failed(parser, body);
        }
    } else if (span_starts(body, "Tests  ") &&
               (span_ends(body, ")") || span_ends(body, "no tests"))) {
        end_failure(parser);
        tests_tally(parser, count_before(body, "passed"), count_before(body, "failed"), body);
        vitest->in_report = false;
        vitest->last_heading = 0;
    } else if (span_starts(body, "No test files found")) {
        tests_tally(parser, 0, 0, body);
        if (span_ends(body, "code 1")) {
            draft_begin(parser, STAGE_SETUP, body);
            tool_failed(parser, body);
        }
    } else if (span_starts(body, "ERROR: Coverage for ")) {
        draft_begin(parser, STAGE_TESTS, body);
        tool_ended(parser, 0, body);
    } else {
        return false;
    }
    return true;
}

/* The same arrow marks a file with failures, a test in old versions, and anything still running. */
static bool read_progress(struct parser *parser, struct span body) {
    struct vitest *vitest = parser->state;
    struct span file;
    struct span counts;
    /* The last four are the cross in code pages 852, 866, 936 and 949. */
    bool is_cross = take_any(&body, LIST("× ", "✗ ", "├Ś ", "├Ч ", "脳 ", "횞 "));
    bool is_arrow = span_take(&body, "❯ ") ||
                    (has_any(body, LIST(" failed)", "(0 test)")) && take_garbled_mark(&body));
    if (is_arrow && split_last(body, " (", &file, &counts) && span_has(counts, " test")) {
        field_set(&vitest->file, span_trim(file));
        tests_begin(parser);
        if (span_starts(counts, "0 test")) {
            mention(parser, MENTION_PROGRESS, span_trim(file))->proof = PROOF_CRASH;
        }
    } else if (!parser->awaits_ending && !parser->is_named) {
        return false;
    } else if (is_cross || (is_arrow && span_has(body, " > "))) {
        mention(parser, MENTION_PROGRESS, without_duration(text_before(body, " (retry x")))->proof =
            PROOF_CRASH;
    } else if (span_take(&body, "→ ") && parser->draft.is_open && !parser->draft.message.size) {
        field_set(&parser->draft.message, body);
    } else {
        return span_starts(body, "✓ ");
    }
    return true;
}

static bool is_rule(const struct parser *parser, const struct line *line) {
    struct span title = line->body;
    if (span_starts(title, "⎯⎯")) {
        return true;
    }
    return parser->is_recognised && !line->indent && take_garbled_mark(&title) &&
           line->body.size - title.size > strlen("???") &&
           (starts_with_any(title, LIST("Failed ", "Unhandled ", "Uncaught ", "Startup Error")) ||
            (span_has(title, "]") && span_has(title, "/") && !span_has(title, " ")));
}

static bool read_line(struct parser *parser, struct line *line) {
    struct vitest *vitest = parser->state;
    struct span body = line->body;
    if (is_rule(parser, line)) {
        read_rule(parser, body);
    } else if (span_starts(body, "FAIL  ") &&
               (vitest->in_report || has_any(body, LIST(" > ", " [ ")))) {
        read_heading(parser, span_trim(span_from(body, strlen("FAIL"))));
    } else if (read_summary(parser, body)) {
        vitest->block = IN_NOTHING;
    } else if (vitest->block != IN_NOTHING) {
        read_failure(parser, body);
    } else if (starts_with_any(body, LIST("RUN  v", "DEV  v"))) {
        tests_begin(parser);
        vitest->in_report = false;
    } else {
        return !vitest->in_report && read_progress(parser, body);
    }
    return true;
}

static void release(struct parser *parser) {
    buffer_free(&((struct vitest *)parser->state)->sharers);
}

const struct format vitest_format = {
    .name = "vitest",
    .language = "javascript",
    .state_size = sizeof(struct vitest),
    .has_ending = true,
    .read_line = read_line,
    .leave = end_failure,
    .release = release,
};
