#include "text/sentences.h"

enum { MOST_WORDS = 40, WINDOW_WORDS = 10, WINDOW_STEP = 5 };

/* The length of the mark that ends a sentence at the start of the text, or 0. */
static size_t ending_size(struct span text) {
    static const char *const wide_marks[] = {"。", "？", "！"};
    for (size_t i = 0; i < sizeof wide_marks / sizeof *wide_marks; i++) {
        if (span_starts(text, wide_marks[i])) {
            return strlen(wide_marks[i]);
        }
    }
    char c = text.data[0];
    bool space_follows = text.size > 1 && ascii_is_space(text.data[1]);
    return c == '\n' || ((c == '.' || c == '?' || c == '!' || c == ';') && space_follows);
}

struct span sentence_take(struct span *text) {
    struct span rest = span_trim_start(*text);
    size_t word_ends[MOST_WORDS];
    size_t words = 0;
    for (size_t at = 0; at < rest.size; at++) {
        size_t ending = ending_size(span_from(rest, at));
        if (ending) {
            *text = span_from(rest, at + ending);
            return span_trim_end(span_head(rest, at + ending));
        }
        if (at > 0 && ascii_is_space(rest.data[at]) && !ascii_is_space(rest.data[at - 1])) {
            word_ends[words++] = at;
        }
        if (words == MOST_WORDS) {
            *text = span_from(rest, word_ends[WINDOW_STEP - 1]);
            return span_head(rest, word_ends[WINDOW_WORDS - 1]);
        }
    }
    *text = span_from(rest, rest.size);
    return rest;
}
