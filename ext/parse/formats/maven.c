/* javac and Surefire, bare or run by Maven, Ant or Gradle, and uncaught Java exceptions. */
#include "parse/format.h"

enum block { IN_NOTHING, IN_DIAGNOSTIC, IN_MESSAGE, IN_STACK, IN_LIST };
enum level { LEVEL_NONE, LEVEL_INFO, LEVEL_JAVAC, LEVEL_WARNING, LEVEL_ERROR };
enum { MOST_MESSAGE_LINES = 5 };

struct maven {
    enum block block;
    int block_lines;
};

static enum level take_level(struct span *text) {
    enum level level = LEVEL_NONE;
    if (take_any(text, LIST("[ERROR]", "[FATAL]", "e: "))) {
        level = LEVEL_ERROR;
    } else if (take_any(text, LIST("[WARNING]", "[WARN]", "w: "))) {
        level = LEVEL_WARNING;
    } else if (span_take(text, "[INFO]")) {
        level = LEVEL_INFO;
    } else if (span_take(text, "[javac]")) { /* Ant's; before Java 7 an error had no label */
        level = LEVEL_JAVAC;
    }
    if (level != LEVEL_NONE) {
        span_take(text, " ");
    }
    return level;
}

static void begin_block(struct parser *parser, enum block block) {
    *(struct maven *)parser->state = (struct maven){.block = block};
}

/* "A.java:[5,19] message" or "A.java:5: error: message" */
static bool read_diagnostic(struct parser *parser, struct span text, enum level level) {
    struct place place;
    if (span_starts(text, "at ") || !take_place(&text, &place) ||
        !ends_with_any(place.file, LIST(".java", ".kt", ".scala", ".groovy"))) {
        return false;
    }
    span_take(&text, ":");
    text = span_trim(text);
    bool is_warning = span_take(&text, "warning: ") || level == LEVEL_WARNING;
    if (!span_take(&text, "error: ") && !is_warning && level != LEVEL_ERROR &&
        (level != LEVEL_JAVAC || starts_with_any(text, LIST("Note: ", "note: ")))) {
        return false;
    }
    struct span code = {0};
    if (span_take(&text, "[") && !split_first(text, "] ", &code, &text)) {
        return false;
    }
    bool is_syntax = span_ends(text, " expected") ||
                     starts_with_any(text, LIST("illegal start", "reached end of file",
                                                "not a statement", "unclosed "));
    struct draft *draft = draft_begin(parser, is_syntax ? STAGE_SYNTAX : STAGE_TYPES, text);
    draft->is_warning = is_warning;
    draft_set_place(draft, &place);
    field_set(&draft->code, code);
    begin_block(parser, IN_DIAGNOSTIC);
    return true;
}

/* Takes "pkg.Class.method(Type)[1]" or "method(pkg.Class)", and calls both "Class.method". */
static struct draft *mention(struct parser *parser, enum mention kind, struct span name) {
    struct span method = text_before(text_before(text_before(name, "("), "["), "{");
    struct span variant = span_from(name, method.size);
    struct span class = {0};
    struct span package;
    if (!split_last(method, ".", &class, &method) && span_ends(variant, ")") &&
        span_has(variant, ".")) {
        split_last(span_head(variant, variant.size - 1), "(", &variant, &class);
    }
    split_last(class, ".", &package, &class);
    struct draft *draft = draft_begin_test(parser, kind, class);
    field_add(&draft->test, ".", method);
    field_add(&draft->test, "", variant);
    draft->key = span_hash(method);
    return draft;
}

/* "  LedgerTest.adds:15 message" under "Failures:" */
static void read_listed(struct parser *parser, struct span body) {
    struct span name = text_before(body, " ");
    struct span message = span_trim(span_from(body, name.size));
    name = text_before(name, ":");
    if (is_word(text_before(text_before(name, "("), "["), "._$>{}") &&
        has_any(name, LIST(".", "("))) {
        span_take(&message, "» ");
        field_set(&mention(parser, MENTION_LIST, name)->message, message);
    }
}

static void read_trace(struct parser *parser, struct span body) {
    struct maven *maven = parser->state;
    struct draft *draft = &parser->draft;
    struct span message;
    struct span rest;
    struct place place;
    if (span_starts(body, "at ")) {
        if (read_java_frame(body, &place)) {
            draft_ascend(draft, &place);
        }
        maven->block = IN_STACK;
    } else if (maven->block == IN_MESSAGE && maven->block_lines++ < MOST_MESSAGE_LINES) {
        /* Gradle gives only "Exception at A.java:5". */
        if (split_last(body, " at ", &message, &rest) && take_place(&rest, &place) && !rest.size) {
            draft_set_place(draft, &place);
            body = message;
        }
        field_add(&draft->message, "\n", body);
    }
}

static bool read_test_line(struct parser *parser, struct span text) {
    struct span name;
    struct span rest;
    if (span_starts(text, "Tests run: ")) {
        begin_block(parser, IN_NOTHING);
        if (span_has(text, "Time elapsed")) {
            tests_begin(parser);
            return true;
        }
        int failed = count_after(text, "Failures: ") + count_after(text, "Errors: ");
        int passed = count_after(text, "run: ") - count_after(text, "Skipped: ");
        tests_tally(parser, passed > failed ? passed - failed : 0, failed, text);
    } else if (ends_with_any(text, LIST("<<< FAILURE!", "<<< ERROR!")) &&
               split_first(text, " Time elapsed", &name, &rest)) {
        drop_suffix(&name, " --");
        /* The list confirms it, unless a rerun passed. */
        mention(parser, MENTION_DETAIL, span_trim(name))->proof = PROOF_CRASH;
        begin_block(parser, IN_MESSAGE);
    } else if (span_has(text, " > ") && drop_suffix(&text, " FAILED")) {
        draft_begin_test(parser, MENTION_NONE, text);
        begin_block(parser, IN_MESSAGE);
    } else if (span_is(span_trim(text), "T E S T S")) {
        tests_begin(parser);
    } else if ((parser->awaits_ending || parser->is_named ||
                (parser->is_recognised && !parser->tally_at)) &&
               take_any(&text, LIST("Failures:", "Errors:", "Failed tests:", "Tests in error:"))) {
        begin_block(parser, IN_LIST);
        read_listed(parser, span_trim(text));
    } else if (span_take(&text, "Exception in thread \"") &&
               split_first(text, "\" ", &name, &text)) {
        draft_begin(parser, STAGE_TESTS, text)->proof =
            span_is(name, "main") ? PROOF_CRASH : PROOF_LOGGED;
        begin_block(parser, IN_STACK);
    } else {
        return false;
    }
    return true;
}

static bool read_closing_line(struct parser *parser, struct span text, enum level level) {
    if (starts_with_any(text, LIST("BUILD SUCCESS", "BUILD FAIL"))) {
        tests_end(parser);
        tool_ended(parser, 0, text);
        if (span_starts(text, "BUILD FAIL")) {
            run_failed(parser);
        }
    } else if (level == LEVEL_ERROR &&
               (starts_with_any(text, LIST("Failed to execute goal", "The goal you",
                                           "Non-resolvable", "Non-parseable")) ||
                span_ends(text, " -> [Help 1]"))) {
        tests_end(parser);
        tool_ended(parser, 0, text);
        tool_failed(parser, text_before(text, " -> [Help"));
    } else if (level == LEVEL_ERROR &&
               span_starts(text, "[Help 1] ")) { /* all that `tail` leaves */
        run_failed(parser);
    } else if (span_is(text, "No tests to run.")) {
        tests_tally(parser, 0, 0, text);
    } else if (span_is(text, "Scanning for projects...")) {
        parser->is_recognised = parser->awaits_ending = true;
    } else {
        return false;
    }
    begin_block(parser, IN_NOTHING);
    return true;
}

static bool read_line(struct parser *parser, struct line *line) {
    struct maven *maven = parser->state;
    struct span text = line->body;
    enum level level = take_level(&text);
    struct span body = span_trim_start(text);
    if (!body.size) {
        maven->block = level == LEVEL_INFO || level == LEVEL_JAVAC ? IN_NOTHING : maven->block;
        return true;
    }
    if (read_test_line(parser, text) || read_closing_line(parser, text, level) ||
        ((level != LEVEL_NONE || (line_find_place(line) && span_starts(line->after_place, ":"))) &&
         read_diagnostic(parser, body, level))) {
        return true;
    }
    bool is_indented = line->indent || body.size < text.size;
    if (maven->block == IN_DIAGNOSTIC && span_take(&body, "symbol:")) {
        field_add(&parser->draft.message, ": ", span_trim(body));
    } else if (maven->block == IN_STACK && span_starts(body, "Caused by: ")) {
        field_add(&parser->draft.message, "\n", body);
    } else if (maven->block == IN_LIST && !span_is(body, "Flakes:")) {
        read_listed(parser, body);
    } else if (level == LEVEL_NONE &&
               (maven->block == IN_MESSAGE || (maven->block == IN_STACK && is_indented))) {
        read_trace(parser, body);
    } else {
        maven->block = maven->block == IN_DIAGNOSTIC ? IN_DIAGNOSTIC : IN_NOTHING;
        return level != LEVEL_NONE && parser->is_recognised;
    }
    return true;
}

static void leave(struct parser *parser) {
    begin_block(parser, IN_NOTHING);
}

const struct format maven_format = {
    .name = "maven",
    .language = "java",
    .state_size = sizeof(struct maven),
    .repeats = true,
    .read_line = read_line,
    .leave = leave,
};
