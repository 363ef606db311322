/* Deep into a long test run, nearly every line is a pass or chatter. Skimming finds the next line
 * with a word that might mean more, and looks at only every third byte on the way. */
#pragma once

#include "base/span.h"

enum { SKIM_TABLE_BITS = 11 };

/* Starts as {0}. */
struct skimmer {
    bool is_ready;
    uint32_t words_by_trigram[1 << SKIM_TABLE_BITS]; /* a bit for each word */
};

/* Where the first telling word starts, or SPAN_NOT_FOUND. The last byte, which should end a line,
 * is never part of a word. */
size_t skim(struct skimmer *skimmer, struct span text);
