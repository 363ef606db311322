/* Any bytes as a transcript. It must give the same steps however the bytes are divided. */
#include "agents/transcript.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void add_to_hash(void *context, const struct finished_command *step) {
    uint64_t *hash = context;
    struct span parts[] = {step->command,      step->output,        span_of(step->directory),
                           span_of(step->key), span_of(step->time), span_of(step->conversation)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *hash = *hash * 31 + span_hash(parts[i]);
    }
}

static uint64_t hash_of_steps(struct span text, size_t piece_size) {
    uint64_t hash = 0;
    struct transcript transcript = {.take = add_to_hash, .context = &hash};
    for (; text.size; text = span_from(text, piece_size)) {
        transcript_feed(&transcript, span_head(text, piece_size));
    }
    transcript_finish(&transcript);
    transcript_free(&transcript);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span text = {(const char *)data, size};
    if (hash_of_steps(text, size) != hash_of_steps(text, 1 + size % 61)) {
        abort();
    }
    return 0;
}
