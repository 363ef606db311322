#include "parse/documents.h"

static bool is_marked(const struct parser *parser, struct span text) {
    return parser->format->json_marker && span_has(text, parser->format->json_marker);
}

static void offer(const struct document *document, struct log *log, bool is_cut) {
    struct span text = buffer_span(&document->text);
    struct arena arena = {0};
    struct json *root = NULL;
    struct error error;
    int code = SQLITE_OK;
    for (struct parser *parser = log->parsers; parser; parser = parser->next) {
        if (!is_marked(parser, text)) {
            continue;
        }
        if (!root && code == SQLITE_OK) {
            code = json_parse(&arena, text, &root, &error);
        }
        if (code == SQLITE_OK) {
            parser->format->read_json(parser, root);
        }
        if (document->is_too_large) {
            report_unreadable(parser, "cannot read the JSON report",
                              "it has more than 16 MB or 300,000 values");
        } else if (code != SQLITE_OK && code != SQLITE_NOMEM) {
            report_unreadable(parser, "cannot read the JSON report", error.message);
        }
        parser->is_partial |= is_cut;
        parser->awaits_ending |= is_cut;
    }
    log->is_out_of_memory |= code == SQLITE_NOMEM;
    arena_free(&arena);
}

static void close_document(struct document *document, struct log *log, bool is_cut) {
    offer(document, log, is_cut);
    log->is_out_of_memory |= document->text.failed;
    buffer_truncate(&document->text, 0);
    document->depth = document->values = document->whole_size = document->whole_depth = 0;
    document->is_too_large = false;
}

void document_end(struct document *document, struct log *log) {
    if (!document->depth) {
        return;
    }
    if (document->whole_size) {
        buffer_truncate(&document->text, document->whole_size);
        while (document->whole_depth) {
            buffer_add_char(&document->text, document->whole_closers[--document->whole_depth]);
        }
    }
    close_document(document, log, true);
}

/* Follows the brackets of one line, and returns how much of it is part of the document. */
static size_t follow(struct document *document, struct span text) {
    bool in_string = false;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        if (in_string) {
            in_string = c != '"';
            at += c == '\\';
        } else if (c == '"') {
            in_string = true;
        } else if (c == ',') {
            if (++document->values > MAX_DOCUMENT_VALUES) {
                document->is_too_large = true;
                return at;
            }
        } else if ((c == '{' || c == '[') && document->depth < JSON_MAX_DEPTH) {
            document->closers[document->depth++] = c == '{' ? '}' : ']';
        } else if (c == '}' || c == ']') {
            document->whole_size = document->text.size + at + 1;
            document->whole_depth = --document->depth;
            memcpy(document->whole_closers, document->closers, document->depth);
            if (!document->depth) {
                return at + 1;
            }
        }
    }
    return text.size;
}

static bool opens_document(struct span text) {
    if (!span_starts(text, "{") && !span_starts(text, "[")) {
        return false;
    }
    struct span rest = span_trim_start(span_from(text, 1));
    return !rest.size || rest.data[0] == (text.data[0] == '{' ? '"' : '{');
}

static bool is_number(struct span text) {
    span_take(&text, "-");
    return is_word(text, ".,+-") && ascii_is_digit(text.data[0]);
}

static bool continues_document(struct span text) {
    return !text.size || strchr("\"{}],", text.data[0]) || opens_document(text) ||
           span_starts(text, "[\"") || span_starts(text, "[]") ||
           starts_with_any(text, LIST("true", "false", "null")) || is_number(text);
}

bool document_read_line(struct document *document, struct log *log, const struct line *line) {
    struct span text = span_from(line->whole, line->indent);
    document->is_too_large = document->depth && document->text.size + text.size > MAX_DOCUMENT_SIZE;
    if (document->depth && (!continues_document(text) || document->is_too_large)) {
        document_end(document, log);
    }
    if (!document->depth && !opens_document(text)) {
        return false;
    }
    size_t size = follow(document, text);
    buffer_add(&document->text, span_head(text, size));
    if (!document->depth) {
        close_document(document, log, false);
    } else if (document->is_too_large) {
        document_end(document, log);
    }
    return size == text.size;
}
