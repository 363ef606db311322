#include "lessons/quotes.h"

#include "classify/message.h"
#include "text/words.h"

enum {
    LONGEST_READ = 8192,
    MOST_ERROR_WORDS = 30,
    SHORTEST_QUOTE = 3,    /* in words */
    SHORTEST_FRAGMENT = 4, /* when it is not the whole message */
    SHORTEST_NAME = 3,     /* in bytes */
    SHORTEST_CODE = 5,
    LONGEST_CODE = 32,
};

static const char *const quote_marks[] = {"'", "\"", "`", "‘", "’", "“", "”"};

/* The size of the quotation mark at one end of the text, or 0. */
static size_t quote_size(struct span text, bool (*is_at_end)(struct span, const char *)) {
    for (size_t i = 0; i < COUNT_OF(quote_marks); i++) {
        if (is_at_end(text, quote_marks[i])) {
            return strlen(quote_marks[i]);
        }
    }
    return 0;
}

static struct quoted_word strip(struct span text) {
    struct quoted_word word = {0};
    size_t size = 0;
    while (text.size && ((size = quote_size(text, span_starts)) || strchr("([{<*", *text.data))) {
        word.opens_quote = word.opens_quote || size;
        text = span_from(text, size ? size : 1);
    }
    while (text.size && ((size = quote_size(text, span_ends)) ||
                         strchr(")]}>*.,:;!?", text.data[text.size - 1]))) {
        word.closes_quote = word.closes_quote || size;
        word.ends_clause = word.ends_clause || span_ends(text, ":") || span_ends(text, ".");
        text.size -= size ? size : 1;
    }
    word.text = text;
    return word;
}

struct phrase phrase_of_text(struct arena *arena, struct span text) {
    struct buffer folded = {0};
    words_fold(&folded, span_head(text, LONGEST_READ));
    struct phrase phrase = {.source = span_head(text, LONGEST_READ)};
    for (struct span rest = span_trim(arena_take(arena, &folded)); rest.size;) {
        size_t size = strcspn(rest.data, " \t\r\n");
        struct quoted_word word = strip(span_head(rest, size));
        rest = span_trim_start(span_from(rest, size + 1));
        struct quoted_word *words =
            word.text.size ? arena_extend(arena, phrase.words, phrase.count, sizeof word) : NULL;
        if (words) {
            words[phrase.count++] = word;
            phrase.words = words;
        }
    }
    return phrase;
}

struct phrase phrase_of_error(struct arena *arena, const char *message) {
    struct span text = message_parse(&(struct error_facts){.message = message}).text;
    struct phrase phrase = phrase_of_text(arena, span_take_until(&text, '\n'));
    if (phrase.count < SHORTEST_QUOTE) {
        text = span_of(message);
        phrase = phrase_of_text(arena, span_take_until(&text, '\n'));
    }
    phrase.count = phrase.count < MOST_ERROR_WORDS ? phrase.count : MOST_ERROR_WORDS;
    return phrase;
}

static bool is_quoted(struct quoted_word word) {
    return word.opens_quote || word.closes_quote;
}

static size_t first_quoted(struct phrase phrase) {
    size_t at = 0;
    while (at < phrase.count && !is_quoted(phrase.words[at])) {
        at++;
    }
    return at;
}

/* KeyError: 'id' is a whole error in two words. */
static size_t shortest_whole(struct phrase error) {
    return first_quoted(error) < error.count ? SHORTEST_QUOTE - 1 : SHORTEST_QUOTE;
}

/* Words that both have in a row. */
struct run {
    size_t in_text;
    size_t in_error;
    size_t length;
};

static struct run run_at(struct phrase text, size_t in_text, struct phrase error, size_t in_error) {
    struct run run = {in_text, in_error, 0};
    while (in_text < text.count && in_error < error.count &&
           span_same(text.words[in_text++].text, error.words[in_error++].text)) {
        run.length++;
    }
    return run;
}

static bool differ_in_name(struct phrase text, size_t in_text, struct phrase error,
                           size_t in_error) {
    return in_text < text.count && in_error < error.count && is_quoted(text.words[in_text]) &&
           is_quoted(error.words[in_error]) &&
           !span_same(text.words[in_text].text, error.words[in_error].text);
}

/* Part of a message counts when it holds the first name, when the writer put it in quotation marks,
 * or when it is the message's last clauses, as in "tsc: command not found". */
static bool is_telling_fragment(struct phrase text, struct phrase error, struct run run) {
    size_t end = run.in_error + run.length;
    size_t name = first_quoted(error);
    if (name < error.count) {
        return run.length >= SHORTEST_FRAGMENT && run.in_error <= name && name < end;
    }
    bool has_inner_clause = false;
    for (size_t i = run.in_error; i + 1 < end; i++) {
        has_inner_clause = has_inner_clause || error.words[i].ends_clause;
    }
    return (text.words[run.in_text].opens_quote &&
            text.words[run.in_text + run.length - 1].closes_quote) ||
           (has_inner_clause && end == error.count &&
            (run.in_error == 0 || error.words[run.in_error - 1].ends_clause));
}

static enum quoting judge(struct phrase text, struct phrase error, struct run run) {
    if (run.length == error.count && run.length >= shortest_whole(error)) {
        return QUOTES_ERROR;
    }
    if (run.length < SHORTEST_QUOTE) {
        return QUOTES_NOTHING;
    }
    if (differ_in_name(text, run.in_text - 1, error, run.in_error - 1) ||
        differ_in_name(text, run.in_text + run.length, error, run.in_error + run.length)) {
        return QUOTES_ANOTHER;
    }
    return is_telling_fragment(text, error, run) ? QUOTES_ERROR : QUOTES_NOTHING;
}

enum quoting phrase_quoting(struct phrase text, struct phrase error) {
    enum quoting best = QUOTES_NOTHING;
    for (size_t i = 0; i < text.count; i++) {
        for (size_t j = 0; j < error.count; j++) {
            bool is_start = !i || !j || !span_same(text.words[i - 1].text, error.words[j - 1].text);
            enum quoting quoting = is_start ? judge(text, error, run_at(text, i, error, j)) : best;
            best = quoting > best ? quoting : best;
        }
    }
    return best;
}

bool phrase_holds(struct phrase text, struct phrase part) {
    for (size_t i = 0; part.count && i < text.count; i++) {
        if (run_at(text, i, part, 0).length == part.count) {
            return true;
        }
    }
    return false;
}

/* A clause of one word, such as pnpm in "sh: pnpm: not found". The first only says who speaks. */
static bool stands_alone(struct phrase error, size_t at) {
    return at > 0 && error.words[at - 1].ends_clause &&
           (error.words[at].ends_clause || at + 1 == error.count) &&
           !word_is_among(error.words[at].text, " failed fatal note warning ");
}

static bool is_name(struct phrase error, size_t at) {
    struct quoted_word word = error.words[at];
    bool has_letter = false;
    bool has_other = false;
    for (size_t i = 0; i < word.text.size; i++) {
        char c = word.text.data[i];
        has_letter = has_letter || ascii_is_alpha(c);
        has_other = has_other || ascii_is_digit(c) || strchr("_./", c);
    }
    return has_letter &&
           (has_other || (word.opens_quote && word.closes_quote) || stands_alone(error, at)) &&
           word.text.size >= SHORTEST_NAME && !is_stop_word(word.text) &&
           !is_everyday_word(word.text);
}

/* A word that both write in capitals, such as ECONNREFUSED. */
static bool is_shared_code(struct phrase text, struct phrase error, struct span word) {
    char capitals[LONGEST_CODE + 1] = "";
    if (word.size < SHORTEST_CODE || word.size > LONGEST_CODE ||
        word_is_among(word, " error errors failed failure fatal never warning ")) {
        return false;
    }
    for (size_t i = 0; i < word.size; i++) {
        if (!ascii_is_alpha(word.data[i])) {
            return false;
        }
        capitals[i] = (char)(word.data[i] - 'a' + 'A');
    }
    return span_has(error.source, capitals) && span_has(text.source, capitals);
}

/* A version, a member or a possessive may follow the name: yaml==6, yaml.load, yaml's. */
static bool mentions(struct phrase text, struct span name) {
    for (size_t i = 0; i < text.count; i++) {
        struct span word = text.words[i].text;
        if (span_same(span_head(word, name.size), name) &&
            (word.size == name.size || strchr("'=<>~@.:([", word.data[name.size]))) {
            return true;
        }
    }
    return false;
}

bool phrase_shares_name(struct phrase text, struct phrase error) {
    for (size_t i = 0; i < error.count; i++) {
        struct span word = error.words[i].text;
        if ((is_name(error, i) || is_shared_code(text, error, word)) && mentions(text, word)) {
            return true;
        }
    }
    return false;
}

void phrase_add_query(struct buffer *query, struct phrase error) {
    size_t name = first_quoted(error);
    size_t width = error.count < SHORTEST_QUOTE ? shortest_whole(error) : SHORTEST_QUOTE;
    for (size_t start = 0; start + width <= error.count; start++) {
        if (name < error.count && (name < start || name >= start + width)) {
            continue;
        }
        buffer_add_text(query, " OR \"");
        for (size_t i = start; i < start + width; i++) {
            for (size_t at = 0; at < error.words[i].text.size; at++) {
                char c = error.words[i].text.data[at];
                buffer_add_char(query, (char)(c == '"' ? ' ' : c));
            }
            buffer_add_char(query, ' ');
        }
        buffer_add_char(query, '"');
    }
}
