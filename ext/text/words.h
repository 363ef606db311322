/* Splits text in any script into the words that search compares. */
#pragma once

#include "base/buffer.h"

enum { LONGEST_WORD = 128 }; /* in bytes; longer ones are skipped */

enum word_kind {
    WORD_PLAIN,     /* FTS5's own tokenizer finds it in the original text too */
    WORD_DERIVED,   /* part or whole of an identifier, a pair of CJK characters, ... */
    WORD_IDEOGRAPH, /* one character of a longer run: findable, but too vague to search for */
};

typedef void word_visitor(void *context, struct span word, enum word_kind kind);

/* Visits folded words: `parseDate` and `parse_date` both give parse, date and parsedate. False when
 * out of memory. */
bool words_visit(struct span text, word_visitor *visit, void *context);

/* Appends the text in lower case, without accents and with compatibility forms replaced. */
void words_fold(struct buffer *out, struct span text);

/* A quick test: false only when no word of the first text can share its stem with one of the
 * second. */
bool words_may_overlap(struct span words, struct span text);

/* For scripts written without spaces, and Korean, which joins particles to its words. */
bool is_unspaced(int32_t code_point);

/* Words that say nothing about the subject. */
bool is_stop_word(struct span word);

/* Words that programmers use about any subject, which a small store cannot know to be common. */
bool is_everyday_word(struct span word);

/* The list has a space before and after each word. */
bool word_is_among(struct span word, const char *list);
