/* log_pieces EVALUATOR PIECE_SIZE [FAULT]: reads a log from stdin in pieces of that size, as the
 * server reads a child's output, and prints the report. */
#include "parse/parse.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_PIECE = 1 << 16 };

static int read_log(struct log_reader *reader, size_t piece_size, const char *fault,
                    struct classifier *classifier, struct error *error) {
    static char piece[LARGEST_PIECE];
    for (size_t size = 0; (size = fread(piece, 1, piece_size, stdin)) > 0;) {
        log_reader_feed(reader, (struct span){piece, size});
    }
    struct report report;
    int code =
        log_reader_finish(reader, &(struct ending){.fault = fault}, classifier, &report, error);
    if (code == SQLITE_OK) {
        struct buffer json = {0};
        report_add_json(&json, &report);
        puts(buffer_text(&json));
        buffer_free(&json);
    }
    return code;
}

int main(int argc, char **argv) {
    size_t piece_size = argc >= 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (!piece_size || piece_size > LARGEST_PIECE) {
        fputs("usage: log_pieces EVALUATOR PIECE_SIZE [FAULT]\n", stderr);
        return 2;
    }
    struct error error;
    struct config config;
    struct classifier *classifier = NULL;
    struct log_reader *reader = NULL;
    int code = config_init(&config, &error);
    if (code == SQLITE_OK) {
        classifier = classifier_new(&config);
        code = classifier ? log_reader_start(classifier, &(struct log_source){.evaluator = argv[1]},
                                             &reader, &error)
                          : error_no_memory(&error);
    }
    if (code == SQLITE_OK) {
        code = read_log(reader, piece_size, argv[3], classifier, &error);
    }
    if (code != SQLITE_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    log_reader_close(reader);
    classifier_free(classifier);
    config_free(&config);
    return code != SQLITE_OK;
}
