/* Any text through redaction, which must be idempotent, then the rules and the fingerprint. */
#include "redact/redact.h"
#include "classify/classify.h"
#include "text/similarity.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static void name_error(const char *message) {
    static struct config config;
    static struct classifier *classifier;
    classifier = classifier ? classifier : classifier_new(&config);
    const char *last_word = strrchr(message, ' ');
    const char *codes[] = {NULL, last_word ? last_word + 1 : message};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        struct error_facts facts = {"auto", message, codes[i], codes[i]};
        struct pattern pattern;
        struct error error;
        char fingerprint[FINGERPRINT_SIZE];
        require(classify(classifier, &facts, &pattern, &error) == SQLITE_OK);
        fingerprint_of(&facts, fingerprint);
        require(strlen(fingerprint) == FINGERPRINT_SIZE - 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span text = {(const char *)data, size};
    struct buffer once = {0};
    struct buffer twice = {0};
    struct error error;
    require(redact(text, &once, &error) == SQLITE_OK);
    require(redact(buffer_span(&once), &twice, &error) == SQLITE_OK);
    require(span_same(buffer_span(&once), buffer_span(&twice)));

    name_error(buffer_text(&once));
    double similarity = 0;
    int code =
        text_similarity(span_head(text, size / 2), span_from(text, size / 2), &similarity, &error);
    require(code == SQLITE_TOOBIG || (code == SQLITE_OK && similarity >= 0 && similarity <= 1));

    buffer_free(&once);
    buffer_free(&twice);
    return 0;
}
