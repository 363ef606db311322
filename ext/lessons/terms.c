#include "lessons/terms.h"

#include "text/words.h"

/* Only the latest words are checked for repeats, which keeps the work linear. */
enum { CHECKED_SIZE = 16 * 1024 };

struct collector {
    struct buffer terms; /* a space before and after each word */
    bool takes_plain_words;
};

static void collect(void *context, struct span word, enum word_kind kind) {
    struct collector *collector = context;
    struct buffer *terms = &collector->terms;
    if ((kind == WORD_PLAIN && !collector->takes_plain_words) || is_stop_word(word)) {
        return;
    }
    size_t unchecked = terms->size > CHECKED_SIZE ? terms->size - CHECKED_SIZE : 0;
    if (!word_is_among(word, buffer_text(terms) + unchecked)) {
        buffer_add_text(terms, terms->size ? "" : " ");
        buffer_add(terms, word);
        buffer_add_char(terms, ' ');
    }
}

struct span terms_extend(struct arena *arena, struct span known, const struct span *texts,
                         size_t text_count, bool takes_plain_words) {
    struct collector collector = {.takes_plain_words = takes_plain_words};
    buffer_add(&collector.terms, known);
    for (size_t i = 0; i < text_count; i++) {
        if (!words_visit(texts[i], collect, &collector)) {
            arena->failed = true;
        }
    }
    return arena_take(arena, &collector.terms);
}
