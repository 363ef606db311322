/* A reflect.toml with [[formats]], a line of "%%", and a log for those formats to read. */
#include "base/utf8.h"
#include "parse/parse.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static void read_log(const struct config *config, struct span log) {
    struct classifier *classifier = classifier_new(config);
    struct log_source source = {.command = span_head(log, span_find(log, "\n"))};
    struct ending ending = {.has_exit_code = log.size % 3 > 0, .exit_code = log.size % 3 == 2};
    struct log_reader *reader = NULL;
    struct report report;
    struct error error;
    require(log_reader_start(classifier, &source, &reader, &error) == SQLITE_OK);
    log_reader_feed(reader, log);
    require(log_reader_finish(reader, &ending, classifier, &report, &error) == SQLITE_OK);
    bool has_error = false;
    for (size_t i = 0; i < report.count; i++) {
        struct span message = span_of(report.diagnostics[i].message);
        require(message.data && message.size <= MAX_MESSAGE_SIZE && utf8_is_valid(message));
        has_error |= !report.diagnostics[i].is_warning;
    }
    require(has_error == (report.verdict == VERDICT_FAILED));
    require(has_error || !ending.exit_code);
    log_reader_close(reader);
    classifier_free(classifier);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span input = {(const char *)data, size};
    struct span text = span_head(input, span_find(input, "\n%%\n"));
    struct config config;
    struct error error;
    require(config_init(&config, &error) == SQLITE_OK);
    if (config_apply(&config, text, "fuzz.toml", CONFIG_FROM_PROJECT, &error) == SQLITE_OK) {
        read_log(&config, span_from(input, text.size + strlen("\n%%\n")));
    }
    config_free(&config);
    return 0;
}
