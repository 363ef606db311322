/* The path of a log: bytes, lines (lines.c), the tool's own lines (layout.c, wrappers.c), the
 * parsers (formats/), findings, and the verdict (verdict.c). Every parser always listens; naming
 * one gives it the first say and the last word. */
#include "base/utf8.h"
#include "parse/documents.h"
#include "parse/layout.h"
#include "parse/lines.h"
#include "parse/tail.h"
#include "parse/wrappers.h"

enum {
    LINES_BEFORE_SKIMMING = 2000,
    LINES_AFTER_INTRUSION = 20,
    LONGEST_CUT_MARK = 100,
    SHORTEST_COMMIT_LINE = 14
};

/* Output of git that quotes other text, which may well be a log. */
enum quotation { QUOTING_NOTHING, QUOTING_DIFF, QUOTING_COMMIT };

struct log_reader {
    struct arena arena;
    const char *evaluator;
    struct lines lines;
    struct layout layout;
    struct wrappers wrappers;
    struct document document;
    enum quotation quotation;
    struct parser *current;      /* took the last line that anyone took */
    uint32_t by_first_byte[256]; /* sets of parsers, a bit for each */
    uint32_t by_last_byte[256];
    uint32_t place_readers;
    size_t idle_lines;   /* in a row, of passes or captured output */
    size_t intrusion_at; /* the last line that a parser other than the runner's took */
    struct skimmer skimmer;
    struct log log;
};

static bool is_quoted(struct log_reader *reader, const struct line *line) {
    struct span text = line->text;
    if (span_starts(text, "diff --git ") || span_starts(text, "@@ -")) {
        reader->quotation = QUOTING_DIFF;
    } else if (span_take(&text, "commit ") && line->text.size >= SHORTEST_COMMIT_LINE &&
               is_word(text_before(text, " "), "")) {
        reader->quotation = QUOTING_COMMIT;
    } else if (reader->quotation == QUOTING_DIFF) {
        bool goes_on = !text.size || (strchr(" +-\\", text.data[0]) && !span_starts(text, "--- F"));
        reader->quotation = goes_on ? QUOTING_DIFF : QUOTING_NOTHING;
    } else if (reader->quotation == QUOTING_COMMIT && text.size && !span_starts(text, "    ") &&
               !starts_with_any(text, LIST("Author", "Date:", "Merge:", "Commit"))) {
        reader->quotation = QUOTING_NOTHING;
    }
    return reader->quotation != QUOTING_NOTHING;
}

/* "... [1234 characters truncated] ..." and its like, left by whoever shortened the log */
static bool marks_cut(struct span body) {
    return body.size && body.size < LONGEST_CUT_MARK &&
           (body.data[0] == '[' || body.data[0] == '<' || span_starts(body, "... ") ||
            span_starts(body, "…") || span_starts(body, "...[")) &&
           has_any(body, LIST("truncated", "lines omitted", "characters omitted"));
}

/* A line of `cat -n` or `nl`, which shows a file and not a run. */
static bool is_numbered(const struct line *line) {
    struct span body = line->body;
    int number = 0;
    return line->indent && span_take_int(&body, &number) && span_starts(body, "\t");
}

static void leave(struct parser *parser) {
    if (parser && parser->format->leave) {
        parser->format->leave(parser);
    }
    if (parser) {
        draft_end(parser);
    }
}

static void note_taker(struct log_reader *reader, const struct parser *taker) {
    if (taker != (reader->log.running ? reader->log.running : reader->current)) {
        reader->intrusion_at = reader->log.position;
    }
}

static void offer_to_others(struct log_reader *reader, struct line *line) {
    uint32_t wanted = reader->by_first_byte[(unsigned char)line->body.data[0]] |
                      reader->by_last_byte[(unsigned char)line->body.data[line->body.size - 1]];
    if (line_find_place(line)) {
        wanted |= reader->place_readers;
    }
    struct parser *named = reader->log.named;
    struct parser *taker = NULL;
    if (named && named != reader->current && named->format->read_line &&
        named->format->read_line(named, line)) {
        taker = named;
    }
    for (; wanted && !taker; wanted &= wanted - 1) {
        struct parser *parser = &reader->log.parsers[__builtin_ctz(wanted)];
        if (parser != reader->current && parser != named &&
            parser->format->read_line(parser, line)) {
            taker = parser;
        }
    }
    if (taker) {
        note_taker(reader, taker);
        leave(reader->current);
        reader->current = taker->format->yields ? NULL : taker;
        if (!reader->current) {
            leave(taker);
        }
    }
}

static void dispatch(struct log_reader *reader, struct span text) {
    struct log *log = &reader->log;
    struct line line;
    line_init(&line, text);
    line.number = ++log->position;
    log->source = reader->wrappers.source;
    log->resting = line.body.size ? NULL : log->resting;
    log->is_cut |= marks_cut(line.body);
    log->has_text =
        log->has_text || (line.body.size && !starts_with_any(line.body, LIST("> ", "$ ")));

    struct parser *current = reader->current;
    if (reader->document.depth && document_read_line(&reader->document, log, &line)) {
        return;
    }
    if ((reader->quotation && is_quoted(reader, &line)) || is_numbered(&line)) {
        return;
    }
    if (current && current->format->read_line(current, &line)) {
        note_taker(reader, current);
        return;
    }
    if (!line.body.size) {
        return;
    }
    if (!document_read_line(&reader->document, log, &line) && !is_quoted(reader, &line)) {
        offer_to_others(reader, &line);
    }
}

static bool may_skim(const struct log_reader *reader) {
    const struct log *log = &reader->log;
    return reader->idle_lines > LINES_BEFORE_SKIMMING && !log->running_source && !log->source &&
           log->position - reader->intrusion_at > LINES_AFTER_INTRUSION &&
           !reader->document.depth && !reader->quotation && !reader->wrappers.record_lines &&
           !reader->wrappers.held.size;
}

static void read_line(void *context, struct span text) {
    struct log_reader *reader = context;
    dispatch(reader, text);
    const struct parser *parser = reader->log.running ? reader->log.running : reader->current;
    bool is_idle = parser && parser->format->is_idle && parser->format->is_idle(parser);
    reader->idle_lines = is_idle ? reader->idle_lines + 1 : 0;
    reader->lines.skimmer = may_skim(reader) ? &reader->skimmer : NULL;
}

static void enlist(struct log_reader *reader, size_t index, const char *wanted) {
    const struct format *format = formats[index];
    struct parser *parser = &reader->log.parsers[index];
    parser->format = format;
    parser->log = &reader->log;
    parser->state = format->state_size ? arena_alloc(&reader->arena, format->state_size) : NULL;
    parser->is_named = strcmp(format->name, wanted) == 0;
    if (parser->is_named) {
        reader->log.named = parser;
    }
    for (const char *byte = format->first_bytes; byte && *byte; byte++) {
        reader->by_first_byte[(unsigned char)*byte] |= 1U << index;
    }
    for (const char *byte = format->last_bytes; byte && *byte; byte++) {
        reader->by_last_byte[(unsigned char)*byte] |= 1U << index;
    }
    for (size_t byte = 0; (format->reads_all || format->reads_marks) && byte <= UINT8_MAX; byte++) {
        bool is_wanted = format->reads_all || byte == '?' || byte > INT8_MAX;
        reader->by_first_byte[byte] |= (uint32_t)is_wanted << index;
    }
    reader->place_readers |= (uint32_t)format->reads_places << index;
}

int log_reader_open(const char *evaluator, const char *parser, struct log_reader **reader,
                    struct error *error) {
    *reader = NULL;
    if (parser && strcmp(parser, "auto") != 0 && !parser_exists(parser)) {
        return error_set(error, SQLITE_ERROR, "there is no parser called \"%s\"", parser);
    }
    struct log_reader *made = sqlite3_malloc64(sizeof *made);
    if (!made) {
        return error_no_memory(error);
    }
    memset(made, 0, sizeof *made);
    made->lines = (struct lines){.take = layout_feed, .context = &made->layout};
    made->layout = (struct layout){.take = wrappers_feed, .context = &made->wrappers};
    made->wrappers = (struct wrappers){.take = read_line, .context = made};
    struct buffer label = {0};
    utf8_add_printable(&label, span_of(evaluator));
    made->evaluator = label.failed ? NULL : arena_copy(&made->arena, buffer_span(&label));
    buffer_free(&label);
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        enlist(made, i, parser ? parser : evaluator);
    }
    if (!made->evaluator || made->arena.failed) {
        log_reader_close(made);
        return error_no_memory(error);
    }
    *reader = made;
    return SQLITE_OK;
}

int log_reader_start(struct classifier *classifier, const struct log_source *source,
                     struct log_reader **reader, struct error *error) {
    const char *name = source->evaluator ? source->evaluator : "auto";
    const struct evaluator *configured =
        classifier ? config_evaluator(classifier_config(classifier), name) : NULL;
    int code = log_reader_open(name, configured ? configured->parser : NULL, reader, error);
    if (*reader) {
        (*reader)->log.is_cut = source->is_cut;
    }
    return code;
}

void log_reader_feed(struct log_reader *reader, struct span bytes) {
    lines_feed(&reader->lines, bytes);
}

int log_reader_finish(struct log_reader *reader, const struct ending *ending,
                      struct classifier *classifier, struct report *report, struct error *error) {
    struct log *log = &reader->log;
    struct field tail;
    log->is_out_of_memory |= !lines_finish(&reader->lines);
    log->is_out_of_memory |= !layout_finish(&reader->layout);
    log->is_out_of_memory |= !wrappers_finish(&reader->wrappers);
    document_end(&reader->document, log);
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        leave(&log->parsers[i]);
    }
    if (log->is_out_of_memory || !tail_describe(buffer_span(&reader->lines.tail), &tail)) {
        return error_no_memory(error);
    }
    *report = (struct report){.evaluator = reader->evaluator};
    return log_judge(log, ending, field_span(&tail), classifier, &reader->arena, report, error);
}

void log_reader_close(struct log_reader *reader) {
    if (!reader) {
        return;
    }
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        struct parser *parser = &reader->log.parsers[i];
        if (parser->format->release && parser->state) {
            parser->format->release(parser);
        }
    }
    lines_free(&reader->lines);
    layout_free(&reader->layout);
    wrappers_free(&reader->wrappers);
    buffer_free(&reader->document.text);
    findings_free(&reader->log.findings);
    arena_free(&reader->arena);
    sqlite3_free(reader);
}
