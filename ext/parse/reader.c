/* The path of a log: bytes, lines (lines.c), the tool's own lines (layout.c, prefixes.c), the
 * parsers (formats/ and data/), findings, and the verdict (verdict.c). Every format always listens;
 * naming one gives it the first say and the last word. */
#include "base/utf8.h"
#include "parse/data/engine.h"
#include "parse/documents.h"
#include "parse/layout.h"
#include "parse/lines.h"
#include "parse/prefixes.h"
#include "parse/tail.h"

enum { SHORTEST_COMMIT_LINE = 14 };

/* Output of git that quotes other text, which may well be a log. */
enum quotation { QUOTING_NOTHING, QUOTING_DIFF, QUOTING_COMMIT };

struct log_reader {
    struct arena arena;
    const char *evaluator;
    struct lines lines;
    struct layout layout;
    struct prefixes prefixes;
    struct document document;
    enum quotation quotation;
    struct parser *current; /* took the last line that anyone but the fallback took */
    struct parser *fallback;
    void (*explain)(void *context, const char *format, struct span line);
    void *context;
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
        parser->block.entry = NULL;
        draft_end(parser);
    }
}

static bool takes(struct parser *parser, struct line *line) {
    const struct format *format = parser->format;
    return (format->has_entries && engine_read_line(parser, line)) ||
           (format->read_line && format->read_line(parser, line));
}

static bool is_other(const struct log_reader *reader, const struct parser *parser) {
    return parser && parser != reader->current && parser != reader->log.named &&
           parser != reader->fallback;
}

/* Offers the line to each format that has a pattern for it, and is open or is not. */
static struct parser *offer_to_entries(struct log_reader *reader, struct line *line, bool is_open) {
    const struct format *last = NULL;
    for (struct line_pattern *pattern = engine_candidates(&reader->log, line); pattern;
         pattern = pattern->next_candidate) {
        if (pattern->entry->format == last || pattern->role == ROLE_COMMAND) {
            continue;
        }
        last = pattern->entry->format;
        struct parser *parser = log_parser(&reader->log, last);
        if (is_other(reader, parser) && (parser->is_open || last->is_users) == is_open &&
            engine_read_line(parser, line)) {
            return parser;
        }
    }
    return NULL;
}

static struct parser *offer_to_others(struct log_reader *reader, struct line *line) {
    struct parser *named = reader->log.named;
    if (named && named != reader->current && named != reader->fallback && takes(named, line)) {
        return named;
    }
    struct parser *taker = offer_to_entries(reader, line, true);
    taker = taker ? taker : offer_to_entries(reader, line, false);
    for (struct parser *parser = reader->log.parsers; parser && !taker; parser = parser->next) {
        if (parser->format->read_line && is_other(reader, parser) &&
            parser->format->read_line(parser, line)) {
            taker = parser;
        }
    }
    return taker;
}

/* The parser that took the line, if one did. */
static struct parser *offer(struct log_reader *reader, struct line *line) {
    struct log *log = &reader->log;
    if ((reader->document.depth && document_read_line(&reader->document, log, line)) ||
        (reader->quotation && is_quoted(reader, line)) || is_numbered(line)) {
        return NULL;
    }
    struct parser *taker = reader->current;
    if (!taker || !takes(taker, line)) {
        if (!line->body.size || document_read_line(&reader->document, log, line) ||
            is_quoted(reader, line)) {
            return NULL;
        }
        taker = offer_to_others(reader, line);
    }
    if (taker && taker != reader->current) {
        leave(reader->current);
        reader->current = taker;
    }
    if (!taker || line->is_doubtful) {
        return engine_read_line(reader->fallback, line) ? reader->fallback : taker;
    }
    if (reader->fallback->block.entry && line->body.size) {
        /* A format that confirms a doubtful line has the same error. */
        reader->fallback->draft.is_open &=
            !taker->draft.is_open || taker->draft.position != reader->fallback->draft.position;
        leave(reader->fallback);
    }
    return taker;
}

static void keep_line(struct field *field, struct span text) {
    text = first_words(text, sizeof field->data);
    memcpy(field->data, text.data, text.size);
    field->size = text.size;
}

/* One tool's closing report does not speak for what follows it. */
static void note_text(struct log *log, const struct line *line, const struct parser *taker) {
    bool is_taken = taker && taker->format != log->catalog->fallback;
    bool is_own = is_taken && taker == log->closer;
    if (log->closer && log->closer->closed_at != log->position && !is_own && !line->is_harmless) {
        log->closer = NULL;
    }
    log->lines_after_suspect += !line->is_harmless && !(taker && !is_taken && line->indent);
    log->is_cut |= marks_cut(line->body);
    log->text_lines += !span_starts(line->body, "> ") && !span_starts(line->body, "$ ");
    keep_line(&log->above, line->text);
    if (!is_taken && !line->indent) {
        keep_line(&log->heading, line->text);
    }
}

static void read_line(void *context, struct span text) {
    struct log_reader *reader = context;
    struct log *log = &reader->log;
    struct line line;
    line_init(&line, text);
    line.number = ++log->position;
    log->source = reader->prefixes.source;
    log->paused = line.body.size ? NULL : log->paused;
    const struct parser *taker = offer(reader, &line);
    reader->lines.is_in_report = taker && taker->wants_bytes;
    if (line.body.size) {
        note_text(log, &line, taker);
    }
    if (reader->explain) {
        reader->explain(reader->context, taker && line.body.size ? taker->format->name : NULL,
                        line.text);
    }
}

/* Makes the parsers that see every line, and the one that is named. */
static void enlist(struct log_reader *reader, const char *wanted) {
    struct log *log = &reader->log;
    const struct catalog *catalog = log->catalog;
    const struct format *named = catalog_find(catalog, span_of(wanted));
    log->by_format = arena_alloc(log->arena, catalog->count * sizeof(struct parser *));
    for (size_t i = 0; log->by_format && i < catalog->count; i++) {
        const struct format *format = catalog->formats[i];
        bool is_open = format == named || format == catalog->fallback;
        struct parser *parser =
            is_open || format->read_line || format->read_json ? log_parser(log, format) : NULL;
        if (parser) {
            parser->is_open = is_open;
            parser->is_named = format == named;
            log->named = parser->is_named ? parser : log->named;
            reader->fallback = format == catalog->fallback ? parser : reader->fallback;
        }
    }
}

static int open_catalog(struct classifier *classifier, struct log *log, struct error *error) {
    int code = classifier ? classifier_catalog(classifier, &log->catalog, error)
                          : catalog_new(NULL, &log->catalog, error);
    if (code != SQLITE_OK) {
        return code;
    }
    log->catalog->references += classifier != NULL;
    log->number = ++log->catalog->logs_begun;
    return catalog_prepare(log->catalog, error);
}

int log_reader_start(struct classifier *classifier, const struct log_source *source,
                     struct log_reader **reader, struct error *error) {
    struct log_reader *made = sqlite3_malloc64(sizeof *made);
    *reader = NULL;
    if (!made) {
        return error_no_memory(error);
    }
    memset(made, 0, sizeof *made);
    made->lines = (struct lines){.take = layout_feed, .context = &made->layout};
    made->layout = (struct layout){.take = prefixes_feed, .context = &made->prefixes};
    made->prefixes = (struct prefixes){.take = read_line, .context = made};
    made->explain = source->explain;
    made->context = source->context;
    made->log.arena = &made->arena;
    made->log.is_cut = source->is_cut;
    const char *name = source->evaluator ? source->evaluator : "auto";
    struct buffer label = {0};
    utf8_add_printable(&label, span_of(name));
    made->evaluator = arena_take(&made->arena, &label).data;
    int code = open_catalog(classifier, &made->log, error);
    if (code == SQLITE_OK) {
        const struct evaluator *configured =
            classifier ? config_evaluator(classifier_config(classifier), name) : NULL;
        enlist(made, configured && configured->parser ? configured->parser : name);
        code = made->arena.failed ? error_no_memory(error) : SQLITE_OK;
    }
    if (code != SQLITE_OK) {
        log_reader_close(made);
        return code;
    }
    engine_read_command(&made->log, source->command);
    *reader = made;
    return SQLITE_OK;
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
    log->is_out_of_memory |= !prefixes_finish(&reader->prefixes);
    document_end(&reader->document, log);
    for (struct parser *parser = log->parsers; parser; parser = parser->next) {
        leave(parser);
    }
    if (lines_are_unreadable(&reader->lines)) {
        log->unreadable =
            "cannot read the output: it is binary, or UTF-16 without a byte order mark";
    }
    struct span end = buffer_span(&reader->lines.tail);
    if (end.size < reader->lines.size && span_has(span_trim_end(end), "\n")) {
        span_take_until(&end, '\n'); /* the rest of a line, which may start within a secret */
    }
    if (log->is_out_of_memory || !tail_describe(end, &tail)) {
        return error_no_memory(error);
    }
    *report = (struct report){.evaluator = reader->evaluator};
    return log_judge(log, ending, field_span(&tail), classifier, report, error);
}

void log_reader_close(struct log_reader *reader) {
    if (!reader) {
        return;
    }
    for (struct parser *parser = reader->log.parsers; parser; parser = parser->next) {
        if (parser->format->release) {
            parser->format->release(parser);
        }
    }
    lines_free(&reader->lines);
    layout_free(&reader->layout);
    prefixes_free(&reader->prefixes);
    buffer_free(&reader->document.text);
    findings_free(&reader->log.findings);
    catalog_release(reader->log.catalog);
    arena_free(&reader->arena);
    sqlite3_free(reader);
}
