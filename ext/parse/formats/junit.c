/* JUnit XML, streamed through expat. A log may hold several reports among other text. */
#include "base/utf8.h"
#include "parse/format.h"

#include <expat.h>

enum { MAX_TRACE_SIZE = 1 << 18, MAX_DEPTH = 200, MAX_UNFINISHED_SIZE = 16 << 20 };

struct junit {
    XML_Parser xml;
    int depth;
    size_t unfinished; /* bytes that expat may be holding */
    bool in_case, in_failure;
    bool has_failed, is_skipped;
    bool is_closed;
    int passed, failed;
    int claimed;   /* failures, by the outermost element */
    bool is_latin; /* by its declaration: the one other encoding in which expat reads lines */
    struct buffer trace;
    struct buffer clean;
};

static void *allocate(size_t size) {
    return sqlite3_malloc64(size ? size : 1);
}

static void *reallocate(void *memory, size_t size) {
    return sqlite3_realloc64(memory, size);
}

static void deallocate(void *memory) {
    sqlite3_free(memory);
}

static struct span attribute(const char **attributes, const char *name) {
    while (*attributes && strcmp(*attributes, name) != 0) {
        attributes += 2;
    }
    return span_of(*attributes ? attributes[1] : NULL);
}

static int number_attribute(const char **attributes, const char *name) {
    struct span text = attribute(attributes, name);
    int number = 0;
    return span_take_int(&text, &number) ? number : 0;
}

static void begin_case(struct parser *parser, const char **attributes) {
    struct junit *junit = parser->state;
    struct span class = attribute(attributes, "classname");
    struct span name = attribute(attributes, "name");
    bool has_class = class.size && memmem(name.data, name.size, class.data, class.size);
    struct draft *draft = draft_begin_test(parser, MENTION_NONE, has_class ? span_of("") : class);
    field_add(&draft->test, ".", name);
    draft_set_place(draft, &(struct place){attribute(attributes, "file"),
                                           number_attribute(attributes, "line"), 0});
    draft->is_in_library = true; /* where the test starts; a frame is better */
    draft->is_open = false;
    junit->in_case = true;
    junit->has_failed = junit->is_skipped = false;
}

static void on_start(void *context, const char *element, const char **attributes) {
    struct parser *parser = context;
    struct junit *junit = parser->state;
    struct span name = span_of(element);
    junit->unfinished = 0;
    if (junit->depth++ == 0) {
        int failures = number_attribute(attributes, "failures");
        junit->claimed = failures ? failures : number_attribute(attributes, "errors");
        parser->awaits_ending = true;
    } else if (junit->depth > MAX_DEPTH) {
        XML_StopParser(junit->xml, XML_FALSE);
    } else if (span_is(name, "testcase")) {
        begin_case(parser, attributes);
    } else if (span_is(name, "skipped")) {
        junit->is_skipped = true;
    } else if ((span_is(name, "failure") || span_is(name, "error")) && !junit->has_failed) {
        if (!junit->in_case) {
            draft_begin(parser, STAGE_SETUP, (struct span){0});
        }
        field_set(&parser->draft.message, span_trim(attribute(attributes, "message")));
        if (attribute(attributes, "file").size) {
            draft_set_place(&parser->draft,
                            &(struct place){attribute(attributes, "file"),
                                            number_attribute(attributes, "line"), 0});
        }
        parser->draft.is_open = junit->has_failed = junit->in_failure = true;
        buffer_truncate(&junit->trace, 0);
    }
}

/* The attribute is short but may lack the exception's name, or say only "Failed". */
static void end_failure(struct parser *parser) {
    struct junit *junit = parser->state;
    struct draft *draft = &parser->draft;
    struct field given = draft->message;
    draft->message.size = 0;
    struct span trace = span_trim_start(buffer_span(&junit->trace));
    struct span headline = text_before(field_span(&given), "\n");
    /* Playwright gives the test's place and title in both. */
    bool is_title = span_has(text_before(trace, "\n"), " › ") &&
                    span_has(text_before(headline, " "), ":") && !names_exception(headline);
    if (is_title) {
        span_take_until(&trace, '\n');
    }
    draft_read_trace(draft, trace);
    struct span traced = field_span(&draft->message);
    bool is_vague = is_title || !headline.size || is_word(headline, "");
    bool is_fuller =
        names_exception(traced) && memmem(traced.data, traced.size, headline.data, headline.size);
    if (!traced.size || (!is_vague && !is_fuller)) {
        struct field cause = draft->message;
        draft->message = given;
        if (span_ends(headline, " failure")) { /* pytest's "collection failure" */
            field_add(&draft->message, "\n", field_span(&cause));
        }
    }
    junit->in_failure = false;
}

static void on_end(void *context, const char *element) {
    struct parser *parser = context;
    struct junit *junit = parser->state;
    if (junit->in_failure) {
        end_failure(parser);
    }
    if (strcmp(element, "testcase") == 0) {
        junit->failed += junit->has_failed;
        junit->passed += !junit->has_failed && !junit->is_skipped;
        junit->in_case = false;
    }
    junit->has_failed &= junit->in_case;
    if (--junit->depth == 0) {
        tests_tally(parser, junit->passed, junit->failed ? junit->failed : junit->claimed,
                    span_of("the report counts failures that it does not list"));
        junit->is_closed = true;
        XML_StopParser(junit->xml, XML_FALSE);
    }
}

static void on_text(void *context, const char *text, int size) {
    struct junit *junit = ((struct parser *)context)->state;
    junit->unfinished = 0;
    if (junit->in_failure && junit->trace.size < MAX_TRACE_SIZE) {
        buffer_add(&junit->trace, (struct span){text, (size_t)size});
    }
}

static void release(struct parser *parser) {
    struct junit *junit = parser->state;
    parser->wants_bytes = false;
    if (junit->trace.failed || junit->clean.failed) {
        parser_out_of_memory(parser);
    }
    if (junit->xml) {
        XML_ParserFree(junit->xml);
    }
    buffer_free(&junit->trace);
    buffer_free(&junit->clean);
    *junit = (struct junit){0};
}

/* A report that breaks off might hold failures further on. */
static void abandon(struct parser *parser, const char *reason) {
    struct junit *junit = parser->state;
    if (junit->in_failure) {
        end_failure(parser);
    }
    if (reason && junit->depth) {
        report_unreadable(parser, "cannot read the JUnit report", reason);
    } else if (junit->claimed) {
        tool_failed(parser, span_of("the report counts failures, but ends before them"));
    }
    release(parser);
}

/* Starts at the first element, so no document type can define entities. */
static bool open_report(struct parser *parser, struct span *text) {
    struct junit *junit = parser->state;
    struct span before;
    while (starts_with_any(*text, LIST("<?xml", "<!--")) &&
           split_first(*text, ">", &before, text)) {
        junit->is_latin |=
            has_any(before, LIST("ISO-8859-1\"", "iso-8859-1\"", "ISO-8859-1'", "iso-8859-1'"));
        *text = span_trim_start(*text);
    }
    if (!span_starts(*text, "<testsuite")) {
        return false;
    }
    const XML_Memory_Handling_Suite memory = {allocate, reallocate, deallocate};
    junit->xml = XML_ParserCreate_MM(junit->is_latin ? "ISO-8859-1" : "UTF-8", &memory, NULL);
    if (!junit->xml) {
        parser_out_of_memory(parser);
        return false;
    }
    parser->wants_bytes = true;
    XML_SetUserData(junit->xml, parser);
    XML_SetElementHandler(junit->xml, on_start, on_end);
    XML_SetCharacterDataHandler(junit->xml, on_text);
    return true;
}

/* Tools put colours and bad bytes into their reports, which XML forbids. */
static struct span cleaned(struct buffer *out, struct span text) {
    buffer_truncate(out, 0);
    while (text.size) {
        utf8_add_printable(out, span_take_until(&text, '\r'));
        buffer_add_text(out, text.size ? "\n" : "");
    }
    return buffer_span(out);
}

static void feed(struct parser *parser, struct span text, bool is_last) {
    struct junit *junit = parser->state;
    text = junit->is_latin ? text : cleaned(&junit->clean, text);
    junit->unfinished += text.size;
    if (XML_Parse(junit->xml, text.data, (int)text.size, is_last) == XML_STATUS_OK) {
        if (junit->unfinished > MAX_UNFINISHED_SIZE) {
            abandon(parser, "a tag is longer than 16 MB");
        }
    } else if (junit->is_closed) {
        release(parser);
    } else if (XML_GetErrorCode(junit->xml) == XML_ERROR_NO_MEMORY) {
        parser_out_of_memory(parser);
        release(parser);
    } else {
        abandon(parser, is_last ? NULL : XML_ErrorString(XML_GetErrorCode(junit->xml)));
    }
}

static bool read_line(struct parser *parser, struct line *line) {
    struct junit *junit = parser->state;
    struct span text = junit->xml ? line->whole : span_from(line->whole, line->indent);
    bool is_taken = false;
    /* Reports that lack a final newline may share a line. */
    while (junit->xml || open_report(parser, &text)) {
        size_t next = span_find(span_from(text, 1), "<?xml");
        bool is_last_piece = next == SPAN_NOT_FOUND;
        feed(parser, is_last_piece ? text : span_head(text, next + 1), false);
        is_taken = true;
        if (is_last_piece) {
            break;
        }
        text = span_from(text, next + 1);
    }
    if (junit->xml) {
        feed(parser, span_of("\n"), false);
    }
    return is_taken;
}

static void leave(struct parser *parser) {
    if (((struct junit *)parser->state)->xml) {
        feed(parser, span_of(""), true);
    }
}

const struct format junit_format = {
    .name = "junit",
    .state_size = sizeof(struct junit),
    .read_line = read_line,
    .leave = leave,
    .release = release,
};
