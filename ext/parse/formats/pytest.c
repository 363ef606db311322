/* pytest, with any traceback style and verbosity, and with xdist.
 *
 * A test is called "Class::name[parameters]", without its file: that much is in every style. */
#include "parse/format.h"

enum section { IN_NOTHING, IN_PROGRESS, IN_FAILURES, IN_LIST, IN_COUNTS, IN_OTHER };
enum { MOST_MESSAGE_LINES = 4, KEY_BY_ORDER = 1, KEY_HEADLESS = 2 };

struct pytest {
    enum section section;
    bool has_header; /* so a summary will follow */
    bool is_sugared;
    bool in_failure;
    bool in_group;
    bool in_captured;      /* within what the failed test printed */
    bool has_exception;    /* since the last link of a chain */
    bool follows_frame;    /* source lines may come before the exception's name */
    bool is_by_order;      /* --tb=line names no test, so its lines pair with the list by order */
    bool has_headless;     /* the log began within a failure, whose test only the list names */
    bool lists_failures;   /* not yet errors */
    uint64_t first_headed; /* a hash of the test after that one */
    size_t marked_at;      /* the last line marked "E" outside any failure */
    int message_lines;
    struct field started; /* a test whose result comes on a later line */
    struct field frame;   /* the last one seen outside any failure */
};

/* The list is in the order of the failures. So the entry just read, which is still open, is the
 * headless failure's if the next is the first with a heading, or if no other failure follows. */
static void adopt_headless(struct parser *parser) {
    struct pytest *pytest = parser->state;
    if (pytest->has_headless && parser->draft.is_open && parser->draft.mention == MENTION_LIST) {
        parser->draft.key = KEY_HEADLESS;
        pytest->has_headless = false;
    }
}

/* pytest-sugar draws its headings with another character. */
static struct span sugared_title_of(struct span text) {
    struct span title = text;
    while (span_take(&title, "―")) {
    }
    bool is_open = title.size < text.size && span_ends(title, "―");
    while (is_open && drop_suffix(&title, "―")) {
    }
    return is_open ? span_trim(title) : (struct span){0};
}

/* The title of "==== title ====", or nothing. */
static struct span title_of(struct span text, char rule) {
    struct span title = text;
    while (title.size && title.data[0] == rule) {
        title = span_from(title, 1);
    }
    bool is_open = title.size < text.size && span_starts(title, " ");
    size_t size = title.size;
    while (title.size && title.data[title.size - 1] == rule) {
        title.size--;
    }
    return is_open && title.size < size && span_ends(title, " ") ? span_trim(title)
                                                                 : (struct span){0};
}

/* "2 failed, 1 passed in 0.12s" */
static bool read_tally(struct parser *parser, struct span text) {
    struct pytest *pytest = parser->state;
    struct span counts;
    struct span time;
    if (!text.size || (!ascii_is_digit(text.data[0]) && !span_starts(text, "no tests ran")) ||
        !split_last(text, " in ", &counts, &time) || !is_word(counts, " ,-/()") || !time.size ||
        !ascii_is_digit(time.data[0]) || !ends_with_any(time, LIST("s", ")")) ||
        !has_any(counts, LIST(" passed", "failed", " error", " skipped", " deselected", " warning",
                              "no tests ran", "xpassed", " collected"))) {
        return false;
    }
    int passed = count_before(counts, "passed") + count_before(counts, "xfailed") +
                 count_before(counts, "xpassed");
    adopt_headless(parser);
    tests_tally(parser, passed, count_before(counts, "failed") + count_before(counts, "error"),
                counts);
    memset(pytest, 0, offsetof(struct pytest, started));
    return true;
}

/* Starts a mention of "file.py::Class::name", or of a file that could not be collected. */
static struct draft *mention_node(struct parser *parser, enum mention kind, struct span node) {
    struct span file = node;
    struct span name = node;
    bool is_test = split_first(node, "::", &file, &name);
    struct span class = {0};
    split_first(name, "::()::", &class, &name); /* an instance, before pytest 4 */
    struct draft *draft = draft_begin_test(parser, kind, class);
    field_add(&draft->test, "::", name);
    if (!is_test) { /* a heading's path starts at the root, the list's at the working folder */
        split_last(name, "/", &class, &name);
        split_last(name, "\\", &class, &name);
        draft->key = span_hash(name);
    }
    draft->stage = is_test ? STAGE_TESTS : STAGE_SETUP;
    field_set(&draft->file, file);
    return draft;
}

static void begin_failure(struct parser *parser, struct span title) {
    struct pytest *pytest = parser->state;
    pytest->section = IN_FAILURES;
    pytest->in_failure = true;
    pytest->in_captured = pytest->in_group = pytest->has_exception = pytest->follows_frame = false;
    if (span_take(&title, "ERROR collecting ")) {
        mention_node(parser, MENTION_DETAIL, title);
        return;
    }
    take_any(&title, LIST("ERROR at setup of ", "ERROR at teardown of "));
    bool is_doctest = span_take(&title, "[doctest] ");
    struct draft *draft = draft_begin_test(parser, MENTION_DETAIL, (struct span){0});
    struct span classes = text_before(text_before(title, "["), " ");
    struct span class;
    while (!is_doctest && split_first(classes, ".", &class, &classes)) {
        field_add(&draft->test, "::", class);
        title = span_from(title, class.size + 1);
    }
    field_add(&draft->test, "::", title);
}

/* One line of an exception. What pytest adds to an assertion depends on the verbosity. */
static void read_exception(struct parser *parser, struct span text) {
    struct pytest *pytest = parser->state;
    struct draft *draft = &parser->draft;
    struct span message = field_span(&draft->message);
    if (!pytest->has_exception) {
        field_set(&draft->message, text);
        draft->stage = draft->stage == STAGE_SETUP ? STAGE_SETUP : STAGE_TESTS;
        pytest->has_exception = true;
        bool is_assertion = starts_with_any(text, LIST("assert ", "AssertionError"));
        pytest->message_lines = is_assertion && !span_ends(text, ":") ? MOST_MESSAGE_LINES : 1;
    } else if (span_starts(text, "assert ") && !span_is(message, "AssertionError:")) {
        pytest->message_lines = MOST_MESSAGE_LINES;
    } else if (text.size && pytest->message_lines < MOST_MESSAGE_LINES) {
        field_add(&draft->message, "\n", text);
        pytest->message_lines++;
    }
}

/* An exception group is printed as Python does it, behind a margin. */
static void read_group(struct draft *draft, struct span text) {
    struct place place;
    if (read_python_frame(text, &place)) {
        draft_descend(draft, &place);
    } else if (names_exception(text) || span_ends(text_before(text, ": "), "ExceptionGroup")) {
        field_add(&draft->message, "\n", text);
    }
}

static void read_traceback(struct parser *parser, struct line *line) {
    struct pytest *pytest = parser->state;
    struct draft *draft = &parser->draft;
    struct span text = line->text;
    struct place place = {0};
    bool is_marked = span_take(&text, "E ") || span_take(&text, "INTERNALERROR> ");
    text = span_trim(text);
    if (read_python_frame(text, &place)) {
        if (!pytest->has_exception) {
            draft_descend(draft, &place);
            pytest->follows_frame = true;
        }
    } else if (is_marked ? !pytest->follows_frame || names_exception(text)
                         : pytest->follows_frame && !line->indent && text.size) {
        pytest->follows_frame = false;
        read_exception(parser, text);
    } else if (starts_with_any(text, LIST("During handling of the", "The above exception was"))) {
        pytest->has_exception = false;
    } else if (!line->indent && !is_marked && line_find_place(line) &&
               !span_has(line->place.file, " = ") &&
               (!line->after_place.size || span_starts(line->after_place, ":"))) {
        draft_descend(draft, &line->place);
        if (draft->key == KEY_HEADLESS && !span_starts(line->after_place, ": in ") &&
            span_has(span_from(line->after_place, strlen(": ")), " ")) {
            draft->is_open = pytest->has_headless = false; /* --tb=line has no headings at all */
        }
        if (!draft->message.size && !span_starts(line->after_place, ": in ")) {
            field_set(&draft->message, span_trim(span_from(line->after_place, 1)));
        }
    } else if (span_take(&text, "file ") && split_last(text, ", line ", &place.file, &text) &&
               span_take_int(&text, &place.line)) {
        draft_descend(draft, &place);
    } else if (!draft->message.size && !line->indent &&
               (starts_with_any(text, LIST("[XPASS(strict)]", "import file mismatch", "In test",
                                           "async def functions are", "worker '",
                                           "UNEXPECTED EXCEPTION")) ||
                span_has(text, "not found in `markers`"))) {
        field_set(&draft->message, text);
    } else if (!pytest->has_exception &&
               span_starts(draft->message.size ? field_span(&draft->message) : line->text,
                           "Expected")) {
        field_add(&draft->message, " ", text); /* a doctest */
    }
}

static void read_one_line_failure(struct parser *parser, struct line *line) {
    struct span message = line->text;
    struct place place = {0};
    bool is_strict = span_starts(message, "[XPASS(strict)]");
    if (is_strict ? span_same(message, field_span(&parser->draft.message))
                  : span_starts(message, "E ") || !take_place(&message, &place) ||
                        !span_take(&message, ": ")) {
        return;
    }
    struct draft *draft = draft_begin_test(parser, MENTION_DETAIL, (struct span){0});
    field_set(&draft->message, message);
    draft_set_place(draft, &place);
    draft->key = KEY_BY_ORDER;
    ((struct pytest *)parser->state)->is_by_order = true;
}

static bool read_failures(struct parser *parser, struct line *line) {
    struct pytest *pytest = parser->state;
    struct span title = title_of(line->text, '_');
    title = title.size ? title : sugared_title_of(line->text);
    if (title.size && !span_starts(title, "_ ") && !span_starts(title, "coverage: ")) {
        begin_failure(parser, title);
        if (!pytest->first_headed) {
            pytest->first_headed = span_hash(field_span(&parser->draft.test));
        }
    } else if (starts_with_any(title_of(line->text, '-'),
                               LIST("Captured ", "coverage: ", "generated "))) {
        pytest->in_captured = pytest->in_failure;
    } else if (pytest->in_failure && !pytest->in_captured) {
        pytest->in_group |= span_starts(line->body, "+ Exception Group Traceback");
        if (!pytest->in_group) {
            read_traceback(parser, line);
        } else if (span_starts(line->body, "| ")) {
            read_group(&parser->draft, span_trim(span_from(line->body, 1)));
        }
    } else if (!pytest->in_failure && !line->indent) {
        read_one_line_failure(parser, line);
    }
    return true;
}

/* Parameters may hold " - " too. */
static struct span take_node(struct span *text) {
    struct span node = text_before(*text, " - ");
    size_t end =
        span_has(node, "[") && span_has(node, "::") ? span_find(*text, "] - ") : SPAN_NOT_FOUND;
    if (end != SPAN_NOT_FOUND) {
        node = span_head(*text, end + 1);
    } else if (span_has(node, "[") && !span_has(node, "]")) {
        node = *text;
    }
    *text = span_from(*text, node.size + strlen(" - "));
    return node;
}

/* "FAILED tests/test_a.py::test_b - reason" */
static bool read_listed(struct parser *parser, struct span text) {
    struct pytest *pytest = parser->state;
    struct span subtest = {0};
    bool has_failed = span_take(&text, "FAILED ") ||
                      (span_take(&text, "SUBFAILED") && (split_first(text, ") ", &subtest, &text) ||
                                                         split_first(text, "] ", &subtest, &text)));
    if (!has_failed && !span_take(&text, "ERROR ")) {
        return false;
    }
    struct span node = take_node(&text);
    struct span file = text_before(node, "::");
    bool is_node = file.size < node.size ? looks_like_path(file) : span_ends(file, ".py");
    if (!node.size || node.data[0] == ' ' || (!is_node && pytest->section != IN_LIST) ||
        span_starts(node, "[")) {
        return false;
    }
    struct span name = file.size < node.size ? span_from(node, file.size + strlen("::")) : node;
    if (pytest->first_headed ? pytest->first_headed == span_hash(name)
                             : !has_failed && pytest->lists_failures) {
        adopt_headless(parser);
    }
    pytest->lists_failures = has_failed;
    struct draft *draft = mention_node(parser, MENTION_LIST, node);
    if (subtest.size) {
        subtest.size++;
        field_add(&draft->test, " ", subtest);
    }
    field_set(&draft->message, text);
    draft->key = pytest->is_by_order && has_failed ? KEY_BY_ORDER : draft->key;
    if (!pytest->has_headless) {
        draft_end(parser);
    }
    pytest->in_failure = false;
    parser->awaits_ending = pytest->section != IN_LIST || parser->awaits_ending;
    return true;
}

static void mention_progress(struct parser *parser, struct span node) {
    /* The list or a traceback confirms it, and under --tb=line stands for it. */
    mention_node(parser, MENTION_PROGRESS, span_trim(text_before(node, " <- ")))->proof =
        PROOF_CRASH;
    draft_end(parser);
}

/* "tests/test_a.py ..F.  [ 50%]", without its percentage */
static bool read_marks(struct parser *parser, struct span text) {
    struct span file;
    split_last(text, " ", &file, &text);
    bool has_failed = false;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != '.' && !strchr("FEsxXRu,", text.data[i])) {
            return false;
        }
        has_failed |= text.data[i] == 'F' || text.data[i] == 'E';
    }
    if (has_failed) {
        tool_failed(parser, span_of("a test failed, and the output does not say which"));
    }
    return text.size > 0;
}

/* The interpreter crashed or was timed out, perhaps in the middle of a line. */
static bool read_death(struct parser *parser, struct span text) {
    size_t at = span_find(text, "Fatal Python error: ");
    at = span_ends(text, "+++") ? span_find(text, "Timeout") : at;
    if (at != SPAN_NOT_FOUND) {
        draft_begin(parser, STAGE_TESTS, text_before(span_from(text, at), " +"))->proof =
            PROOF_CRASH;
    }
    return at != SPAN_NOT_FOUND;
}

/* Removes the "[3/9]" or "1.2ms" that other output styles put after a failure. */
static struct span without_counter(struct span text) {
    struct span result;
    struct span counter;
    bool is_counted = split_last(text, "  ", &result, &counter) && counter.size &&
                      (counter.data[0] == '[' || ascii_is_digit(counter.data[0])) &&
                      ends_with_any(span_trim_end(result), LIST(" FAILED", " ERROR"));
    return is_counted ? span_trim_end(result) : text;
}

static bool read_progress(struct parser *parser, struct span text) {
    struct pytest *pytest = parser->state;
    struct span node;
    struct span rest;
    bool is_last = span_ends(text, "[100%]");
    bool has_percentage = span_ends(text, "%]") && text.size >= sizeof "[100%]";
    if (has_percentage) {
        text = span_trim_end(span_head(text, text.size - strlen("[100%]")));
    } else if (pytest->section == IN_PROGRESS) {
        text = without_counter(text);
    }
    if (span_ends(text, " PASSED") && (pytest->section == IN_PROGRESS || span_has(text, ".py::"))) {
        pytest->started.size = 0;
    } else if (span_starts(text, "[gw")) {
        if (split_first(text, "] FAILED ", &rest, &node) ||
            split_first(text, "] ERROR ", &rest, &node)) {
            mention_progress(parser, node);
        }
    } else if (pytest->section != IN_PROGRESS && !has_percentage && !span_ends(text, " FAILED") &&
               !span_ends(text, " ERROR")) {
        return false;
    } else if (span_has(text, ".py::")) {
        field_set(&pytest->started, text_before(text, " "));
        if (drop_suffix(&text, " FAILED") || drop_suffix(&text, " ERROR")) {
            mention_progress(parser, span_has(text, "[") ? text : field_span(&pytest->started));
            pytest->started.size = 0;
        }
    } else if (pytest->started.size && (span_is(text, "FAILED") || span_is(text, "ERROR"))) {
        mention_progress(parser, field_span(&pytest->started));
    } else if ((!has_percentage && !span_ends(text_before(text, " "), ".py")) ||
               !read_marks(parser, text)) {
        return pytest->section == IN_PROGRESS && read_death(parser, text);
    }
    pytest->section = IN_PROGRESS;
    tests_begin(parser);
    if (is_last && !pytest->has_header) { /* with -qq nothing more is printed */
        tests_end(parser);
    }
    parser->awaits_ending = !is_last;
    return true;
}

static bool read_section(struct parser *parser, struct span title) {
    struct pytest *pytest = parser->state;
    enum section section = IN_OTHER;
    if (read_tally(parser, title)) {
        return true;
    }
    if (span_is(title, "test session starts")) {
        section = IN_PROGRESS;
        pytest->has_header = true;
    } else if (span_is(title, "FAILURES") || span_is(title, "ERRORS")) {
        section = IN_FAILURES;
    } else if (span_is(title, "short test summary info")) {
        section = IN_LIST;
    } else if (starts_with_any(title, LIST("slowest ", "tests coverage"))) {
        section = IN_NOTHING;
    } else if (!starts_with_any(title, LIST("warnings summary", "PASSES", "XFAILURES", "XPASSES",
                                            "rerun test summary"))) {
        return false;
    }
    draft_end(parser);
    pytest->section = section;
    pytest->in_failure = pytest->in_captured = false;
    if (section == IN_PROGRESS) {
        tests_begin(parser);
    } else {
        tests_end(parser);
    }
    return true;
}

/* Failures that belong to no test. */
static bool read_trouble(struct parser *parser, struct line *line) {
    struct pytest *pytest = parser->state;
    struct span text = line->text;
    struct span alarm = title_of(text, '!');
    if (alarm.size) {
        parser->is_partial = true;
        pytest->in_failure = false;
        tool_failed(parser, alarm);
    } else if (take_any(&text, LIST("collected ", "collecting ... collected ")) &&
               span_has(text, " / ") && count_before(text, "error")) {
        tool_failed(parser, text);
    } else if (span_take(&text, "FAIL ") && span_starts(text, "Required test coverage")) {
        draft_begin(parser, STAGE_TESTS, text);
    } else if (span_starts(text, "ERROR: Coverage failure: ") && !pytest->in_captured) {
        tool_failed(parser, span_from(text, strlen("ERROR: ")));
    } else if (span_starts(text, "ImportError while loading conftest") ||
               (span_starts(text, "INTERNALERROR> ") && !pytest->in_failure)) {
        begin_failure(parser, (struct span){0});
        parser->draft.stage = STAGE_SETUP;
        parser->draft.proof = PROOF_CRASH;
        parser->is_partial = true;
    } else if (span_take(&text, "ERROR: ") &&
               starts_with_any(text, LIST("file or directory not found",
                                          "not found: ", "found no collectors"))) {
        draft_begin(parser, STAGE_SETUP, text);
    } else if (span_has(text, ": error: unrecognized arguments") &&
               (span_has(text, "pytest") || span_starts(text, "__main__.py"))) {
        draft_begin(parser, STAGE_SETUP, span_from(text, span_find(text, "unrecognized")));
    } else {
        return false;
    }
    return true;
}

/* pytest-sugar explains each failure as it happens, and ends with a count on each line. */
static bool read_sugared(struct parser *parser, struct line *line) {
    struct pytest *pytest = parser->state;
    struct span text = line->text;
    if (span_starts(text, "Test session starts (platform: ")) {
        pytest->is_sugared = pytest->has_header = true;
        tests_begin(parser);
    } else if ((parser->is_recognised || parser->is_named) && span_starts(text, "Results (") &&
               span_ends(text, "):")) {
        pytest->is_sugared = true; /* pytest-pretty ends alike */
        pytest->section = IN_COUNTS;
    } else if (!pytest->is_sugared) {
        return false;
    } else if (pytest->section == IN_COUNTS && line->indent) {
        if (ascii_is_digit(line->body.data[0])) {
            tests_tally(parser, count_before(text, "passed") + count_before(text, "xfailed"),
                        count_before(text, "failed") + count_before(text, "error"), text);
        }
    } else {
        pytest->section = pytest->section == IN_COUNTS ? IN_NOTHING : pytest->section;
        return sugared_title_of(text).size && read_failures(parser, line);
    }
    return true;
}

/* A log that lacks its beginning may start within the failures. */
static bool resumes_failures(struct parser *parser, struct line *line) {
    struct span title = title_of(line->text, '_');
    return title.size && (span_has(title, "test") || span_has(title, "Test")) &&
           (span_starts(title, "ERROR ") || is_word(text_before(title, "["), "._")) &&
           read_failures(parser, line);
}

/* Or within one failure, as it mostly does after `| tail`. */
static bool resumes_traceback(struct parser *parser, struct line *line) {
    struct pytest *pytest = parser->state;
    struct span text = line->text;
    struct span frame = field_span(&pytest->frame);
    struct place place;
    if (line_find_place(line) && span_starts(line->after_place, ": in ") &&
        !is_library_file(line->place.file)) {
        field_set(&pytest->frame, text);
    }
    if (!span_take(&text, "E ")) {
        return false;
    }
    /* "assert" may be the second line of a message. */
    bool is_first = line->number > pytest->marked_at + 1;
    pytest->marked_at = line->number;
    text = span_trim(text);
    if (!names_exception(text) && !(is_first && span_starts(text, "assert "))) {
        return false;
    }
    begin_failure(parser, (struct span){0});
    parser->draft.key = KEY_HEADLESS;
    parser->draft.proof = PROOF_LOGGED;
    if (take_place(&frame, &place)) {
        draft_set_place(&parser->draft, &place);
    }
    pytest->has_headless = true;
    return read_failures(parser, line);
}

static bool read_line(struct parser *parser, struct line *line) {
    struct pytest *pytest = parser->state;
    struct span text = line->text;
    if (!text.size) {
        return true;
    }
    char first = text.data[0];
    if (((first == 'T' || first == 'R' || pytest->is_sugared) && read_sugared(parser, line)) ||
        (first == '=' && read_section(parser, title_of(text, '='))) ||
        (ascii_is_digit(first) || first == 'n' ? read_tally(parser, text) : false) ||
        (strchr("!FIE_pc", first) && read_trouble(parser, line)) ||
        (!pytest->in_captured && read_listed(parser, text))) {
        return true;
    }
    if (pytest->section == IN_FAILURES) {
        return read_failures(parser, line);
    }
    if (pytest->section == IN_OTHER) {
        pytest->section = span_starts(text, "-- Docs: ") ? IN_NOTHING : IN_OTHER;
        return true;
    }
    return read_progress(parser, text) || (first == '_' && resumes_failures(parser, line)) ||
           (!parser->is_recognised && resumes_traceback(parser, line));
}

const struct format pytest_format = {
    .name = "pytest",
    .language = "python",
    .state_size = sizeof(struct pytest),
    .has_ending = true,
    .read_line = read_line,
};
