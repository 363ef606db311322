#include "base/utf8.h"
#include "parse/log.h"
#include "redact/redact.h"

enum { MAX_TEXT_SIZE = 1 << 15, LONGEST_SECRET = 4096, MOST_TRACE_MESSAGE_LINES = 4 };

void field_set(struct field *field, struct span text) {
    field->size = 0;
    field_add(field, "", text);
}

static void append(struct field *field, const char *separator, size_t gap, struct span text) {
    if (text.size) {
        memmove(field->data + field->size + gap, text.data, text.size);
        memcpy(field->data + field->size, separator, gap);
        field->size += gap + text.size;
    }
}

void field_add(struct field *field, const char *separator, struct span text) {
    size_t gap = field->size ? strlen(separator) : 0;
    if (field->size + gap >= sizeof field->data) {
        return;
    }
    size_t room = sizeof field->data - field->size - gap;
    if (text.size <= room) {
        append(field, separator, gap, text);
        return;
    }
    struct buffer safe = {0};
    struct error error;
    if (redact(utf8_prefix(text, room + LONGEST_SECRET), &safe, &error) == SQLITE_OK) {
        append(field, separator, gap, utf8_prefix(buffer_span(&safe), room));
    }
    buffer_free(&safe);
}

void line_init(struct line *line, struct span text) {
    size_t size = text.size;
    while (size && ascii_is_space(text.data[size - 1])) {
        size--;
    }
    size_t kept = size > MAX_TEXT_SIZE ? utf8_prefix(text, MAX_TEXT_SIZE).size : size;
    size_t indent = 0;
    while (indent < kept && ascii_is_space(text.data[indent])) {
        indent++;
    }
    line->whole = (struct span){text.data, size};
    line->text = (struct span){text.data, kept};
    line->body = span_from((struct span){text.data, kept}, indent);
    line->indent = indent;
    line->number = 0;
    line->has_place = line->was_searched = line->was_filtered = false;
    line->is_doubtful = line->is_harmless = false;
}

bool line_find_place(struct line *line) {
    if (!line->was_searched) {
        line->was_searched = true;
        line->after_place = line->body;
        line->has_place = take_place(&line->after_place, &line->place);
    }
    return line->has_place;
}

struct parser *log_parser(struct log *log, const struct format *format) {
    struct parser *parser = log->by_format[format->number];
    if (parser) {
        return parser;
    }
    parser = arena_alloc(log->arena, sizeof *parser + format->state_size);
    if (!parser) {
        log->is_out_of_memory = true;
        return NULL;
    }
    struct parser **link = &log->parsers;
    while (*link && (*link)->format->number < format->number) {
        link = &(*link)->next;
    }
    parser->format = format;
    parser->log = log;
    parser->state = parser + 1;
    parser->next = *link;
    return *link = log->by_format[format->number] = parser;
}

void report_unreadable(struct parser *parser, const char *what, const char *reason) {
    struct draft *draft = draft_begin(parser, STAGE_SETUP, span_of(what));
    field_add(&draft->message, ": ", span_of(reason));
    draft->proof = parser->is_named ? PROOF_FIRM : PROOF_GUESS;
    parser->is_partial = true;
    parser->log->unreadable = what;
}

void parser_out_of_memory(struct parser *parser) {
    parser->log->is_out_of_memory = true;
}

void draft_end(struct parser *parser) {
    if (!parser->draft.is_open) {
        return;
    }
    parser->draft.is_open = false;
    if (parser->draft.proof == PROOF_FIRM) {
        parser->is_recognised = true;
        parser->awaits_ending |= parser->format->has_ending && !parser->draft.is_warning;
    }
    if (!findings_add(&parser->log->findings, parser)) {
        parser_out_of_memory(parser);
    }
}

static const struct parser *host_of(const struct parser *parser) {
    const struct log *log = parser->log;
    return log->running == parser || log->running_source != log->source ? NULL : log->running;
}

struct draft *draft_begin(struct parser *parser, enum failure_stage stage, struct span message) {
    draft_end(parser);
    struct draft *draft = &parser->draft;
    memset(draft, 0, offsetof(struct draft, file));
    draft->file.size = draft->code.size = draft->test.size = 0;
    draft->is_open = true;
    draft->stage = stage;
    draft->position = parser->log->position;
    draft->serial = ++parser->log->findings.serial;
    draft->host = host_of(parser);
    field_set(&draft->message, span_trim(message));
    return draft;
}

struct draft *draft_begin_test(struct parser *parser, enum mention mention, struct span test) {
    struct draft *draft = draft_begin(parser, STAGE_TESTS, (struct span){0});
    draft->mention = mention;
    field_set(&draft->test, test);
    return draft;
}

/* Writes the path of a file: URL, without its escapes. */
static void set_file_from_url(struct field *file, struct span path) {
    if (path.size > 2 && path.data[0] == '/' && path.data[2] == ':') {
        path = span_from(path, 1);
    }
    field_set(file, path);
    size_t size = 0;
    for (size_t at = 0; at < file->size; at++) {
        const char *next = file->data + at;
        bool is_escape = *next == '%' && at + 2 < file->size && ascii_hex_value(next[1]) >= 2 &&
                         ascii_hex_value(next[2]) >= 0;
        file->data[size++] =
            (char)(is_escape ? ascii_hex_value(next[1]) * 16 + ascii_hex_value(next[2]) : *next);
        at += is_escape ? 2 : 0;
    }
    file->size = size;
    if (!utf8_is_valid(field_span(file))) {
        field_set(file, path);
    }
}

void draft_set_url(struct draft *draft, struct span url) {
    take_any(&url, LIST("file://", "file:"));
    set_file_from_url(&draft->file, url);
}

void draft_set_place(struct draft *draft, const struct place *place) {
    if (span_starts(place->file, "file:/")) {
        draft_set_url(draft, place->file);
    } else {
        field_set(&draft->file, place->file);
    }
    draft->line = place->line > 0 ? place->line : 0;
    draft->column = place->column > 0 ? place->column : 0;
    draft->is_in_library = false;
}

void draft_descend(struct draft *draft, const struct place *frame) {
    bool is_library = is_library_file(frame->file);
    if (!is_library || !draft->line || draft->is_in_library) {
        draft_set_place(draft, frame);
        draft->is_in_library = is_library;
    }
}

void draft_ascend(struct draft *draft, const struct place *frame) {
    if ((!draft->line || draft->is_in_library) && !is_library_file(frame->file)) {
        draft_set_place(draft, frame);
    }
}

/* Takes the place from one line of a trace, and says whether the line was a frame. */
static bool read_any_frame(struct draft *draft, struct span text) {
    struct place place;
    struct span before;
    if (read_python_frame(text, &place)) {
        draft_descend(draft, &place);
        return true;
    }
    if (starts_with_any(text, LIST("at ", "❯ "))) {
        if (read_java_frame(text, &place) || read_javascript_frame(text, &place) ||
            read_vitest_frame(text, &place)) {
            draft_ascend(draft, &place);
        }
        return true;
    }
    if (span_take(&text, "File: ")) { /* CppUnit's line follows */
        draft_ascend(draft, &(struct place){.file = text});
        return true;
    }
    if (draft->file.size && !draft->line && span_take(&text, "Line: ")) {
        return span_take_int(&text, &draft->line);
    }
    bool is_marked = split_first(text, " panicked at ", &before, &text);
    if (!take_place(&text, &place) || (!is_marked && !is_word(place.file, "/\\._-:@"))) {
        return false;
    }
    if (span_ends(place.file, ".py")) {
        draft_descend(draft, &place);
    } else {
        draft_ascend(draft, &place);
    }
    return is_marked;
}

void draft_read_trace(struct draft *draft, struct span trace) {
    int wanted = draft->message.size ? 0 : MOST_TRACE_MESSAGE_LINES;
    bool wants_exception = false; /* Python names it after the frames */
    bool lacks_message = wanted > 0;
    while (trace.size) {
        struct span text = span_trim(span_take_until(&trace, '\n'));
        bool is_marked = span_take(&text, "E   ");
        text = span_trim_start(text);
        wants_exception |= span_is(text, "Traceback (most recent call last):");
        if (lacks_message && (wants_exception || is_marked) && names_exception(text)) {
            field_set(&draft->message, text);
            wants_exception = false;
            wanted = 0;
        } else if (read_any_frame(draft, text) || span_starts(text, "note: run with")) {
            wanted = draft->message.size ? 0 : wanted;
        } else if (wanted && text.size) {
            field_add(&draft->message, "\n", text);
            wanted--;
        }
    }
}

void tests_begin(struct parser *parser) {
    parser->is_recognised = true;
    parser->awaits_ending = true;
    if (!parser->log->running) {
        parser->log->running = parser;
        parser->log->running_source = parser->log->source;
    }
}

void tests_end(struct parser *parser) {
    if (parser->log->running == parser) {
        parser->log->running = NULL;
        parser->tests_ended_at = parser->log->position;
    }
}

void tool_failed(struct parser *parser, struct span summary) {
    parser->is_recognised = true;
    if (!parser->failure.size || parser->failure_host) {
        field_set(&parser->failure, span_trim(summary));
        parser->failed_at = parser->log->position;
        parser->failure_host = host_of(parser);
    }
}

void run_failed(struct parser *parser) {
    struct log *log = parser->log;
    log->run_failed = true;
    log->failed_outside_tests |= !log->running;
    log->run_failed_source = log->source;
}

void tool_ended(struct parser *parser, int errors, struct span summary) {
    draft_end(parser);
    parser->is_recognised = true;
    parser->awaits_ending = false;
    if (errors > 0) {
        parser->counted += errors;
        tool_failed(parser, summary);
    }
    if (!host_of(parser)) {
        parser->log->closer = parser;
        parser->closed_at = parser->log->position;
    }
}

void tool_paused(struct parser *parser) {
    parser->log->paused = parser->log->running ? NULL : parser;
}

void tests_tally(struct parser *parser, int passed, int failed, struct span summary) {
    tests_end(parser);
    tool_ended(parser, failed, summary);
    if (!host_of(parser)) {
        parser->has_tally = true;
        parser->passed += passed;
        parser->failed += failed;
        parser->tally_at = parser->log->position;
        if (parser->log->run_failed_source == parser->log->source &&
            !parser->log->failed_outside_tests) {
            parser->log->run_failed = false; /* a test only printed it */
        }
    }
}

struct span json_span(const struct json *object, const char *key) {
    return span_of(json_text(json_member(object, key)));
}

struct place json_place(const struct json *object, const char *file, const char *line,
                        const char *column) {
    return (struct place){json_span(object, file), json_int(json_member(object, line), 0),
                          json_int(json_member(object, column), 0)};
}

enum failure_stage stage_of_exception(struct span message, enum failure_stage otherwise) {
    return starts_with_any(message, LIST("SyntaxError", "IndentationError", "TabError"))
               ? STAGE_SYNTAX
               : otherwise;
}
