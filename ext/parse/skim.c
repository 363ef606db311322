#include "parse/skim.h"

/* A word is at least five bytes long, so one of its first three trigrams is always probed. */
enum { STRIDE = 3 };

/* How a run reports a failure or its own end, and how any other tool reports an error. */
static const char *const words[] = {
    "FAILED",     "FAIL ",       "ERROR",         "Error",     "error",
    "panicked",   "overflowed",  "failed",        "failures:", "passed",
    "successes:", "result:",     "Summary",       "skipped",   "100%]",
    "=====",      "!!!!!",       "+++++",         "..F..",     "..E..",
    "Traceback",  "truncated",   "omitted",       "Finished",  "exit successfully",
    "_____",      "stdout ----", "did not panic",
};
enum { WORD_COUNT = sizeof words / sizeof *words };
_Static_assert(WORD_COUNT <= 32, "each word needs a bit");

/* Reads four bytes and hashes the first three. */
static size_t slot_of(const char *text) {
    uint32_t bytes = 0;
    memcpy(&bytes, text, sizeof bytes);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    bytes = __builtin_bswap32(bytes);
#endif
    return (bytes * (0x9e3779b1U << 8)) >> (32 - SKIM_TABLE_BITS);
}

static void prepare(struct skimmer *skimmer) {
    for (size_t word = 0; word < WORD_COUNT; word++) {
        for (size_t offset = 0; offset < STRIDE; offset++) {
            skimmer->words_by_trigram[slot_of(words[word] + offset)] |= 1U << word;
        }
    }
    skimmer->is_ready = true;
}

static size_t confirm(struct span text, size_t probe, uint32_t candidates) {
    for (; candidates; candidates &= candidates - 1) {
        const char *word = words[__builtin_ctz(candidates)];
        for (size_t at = probe < STRIDE ? 0 : probe - STRIDE + 1; at <= probe; at++) {
            if (text.data[at] == word[0] && span_starts(span_from(text, at), word)) {
                return at;
            }
        }
    }
    return SPAN_NOT_FOUND;
}

size_t skim(struct skimmer *skimmer, struct span text) {
    if (!skimmer->is_ready) {
        prepare(skimmer);
    }
    for (size_t probe = 0; probe + sizeof(uint32_t) <= text.size; probe += STRIDE) {
        uint32_t candidates = skimmer->words_by_trigram[slot_of(text.data + probe)];
        size_t at = candidates ? confirm(text, probe, candidates) : SPAN_NOT_FOUND;
        if (at != SPAN_NOT_FOUND) {
            return at;
        }
    }
    return SPAN_NOT_FOUND;
}
