/* Reads the input as a log, whole and in pieces. Its size chooses the parser and the exit code. */
#include "base/utf8.h"
#include "parse/parse.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { PARSER_CHOICES = 23, PIECE_SIZE = 7 }; /* the choices past the last parser mean auto */

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static void check(const struct report *report, const struct ending *ending) {
    bool has_error = false;
    for (size_t i = 0; i < report->count; i++) {
        struct span message = span_of(report->diagnostics[i].message);
        require(message.data && message.size <= MAX_MESSAGE_SIZE && utf8_is_valid(message));
        require(utf8_is_valid(span_of(report->diagnostics[i].file)));
        has_error |= !report->diagnostics[i].is_warning;
    }
    require(has_error == (report->verdict == VERDICT_FAILED));
    require(has_error || !ending->exit_code);
}

static void read_log(struct span log, size_t piece_size, struct buffer *json) {
    static struct config config;
    static struct classifier *classifier;
    struct error error;
    if (!classifier) {
        require(config_init(&config, &error) == SQLITE_OK);
        classifier = classifier_new(&config);
    }
    static const char *const names[PARSER_CHOICES] = {
        "cargo_test", "pytest", "eslint", "tsc",    "go_test", "jest",  "vitest", "mypy",
        "ruff",       "gcc",    "maven",  "python", "node",    "junit", "sarif",  "generic"};
    struct log_source source = {.evaluator = names[log.size % PARSER_CHOICES]};
    struct ending ending = {.has_exit_code = log.size % 3 > 0, .exit_code = log.size % 3 == 2};
    struct log_reader *reader = NULL;
    struct report report;
    require(log_reader_start(classifier, &source, &reader, &error) == SQLITE_OK);
    for (; log.size; log = span_from(log, piece_size)) {
        log_reader_feed(reader, span_head(log, piece_size));
    }
    require(log_reader_finish(reader, &ending, classifier, &report, &error) == SQLITE_OK);
    check(&report, &ending);
    report_add_json(json, &report);
    log_reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span log = {(const char *)data, size};
    struct buffer whole = {0};
    struct buffer pieces = {0};
    read_log(log, size, &whole);
    read_log(log, PIECE_SIZE, &pieces);
    require(span_same(buffer_span(&whole), buffer_span(&pieces)));
    buffer_free(&whole);
    buffer_free(&pieces);
    return 0;
}
