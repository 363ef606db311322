#include "lessons/wording.h"

#include "base/utf8.h"
#include "text/words.h"

static const char fillers[] = " a an the please ";

/* Added to a lesson, any of these may reverse or narrow it. */
static const char reversing_words[] =
    " no not non never none neither nor nothing nobody nowhere cannot cant dont doesnt didnt isnt"
    " arent wasnt werent wont wouldnt shouldnt mustnt couldnt neednt without except unless only"
    " until avoid avoiding stop skip prevent disallow forbid disable remove refuse deny ban"
    " instead rather rarely seldom hardly barely false off wrong"
    " zero one two three four five six seven eight nine ten eleven twelve twenty hundred thousand"
    " but less least fewer quit cease fail fails failed bad unsafe force thirty forty fifty sixty"
    " seventy eighty ninety"
    " million once twice half double first second third last"
    " nicht kein keine nie niemals ohne ne pas jamais sans nunca sin nao sem mai senza niet geen"
    " nooit inte ikke aldrig ";

struct tokenizer {
    struct arena *arena;
    struct wording wording;
};

/* What stays is part of the token: the dot of .env, the ! of !=, the brackets of close(). */
static struct span trim_punctuation(struct span token) {
    while (token.size && ascii_is_among(token.data[0], "\"'`(")) {
        token = span_from(token, 1);
    }
    if (span_has(token, "`")) {
        return span_take_until(&token, '`');
    }
    struct span word = token;
    while (word.size && ascii_is_among(word.data[word.size - 1], "\"').,;:!?") &&
           !span_ends(word, "()")) {
        word.size--;
    }
    bool is_operator = !word.size && token.size && !ascii_is_among(token.data[0], ".,;");
    return is_operator ? token : word;
}

static bool is_letters(struct span token) {
    for (size_t i = 0; i < token.size; i++) {
        if (!ascii_is_alpha(token.data[i]) && token.data[i] != '-') {
            return false;
        }
    }
    return token.size > 0 && ascii_is_alpha(token.data[0]);
}

static void add_token(struct tokenizer *tokenizer, struct span written) {
    struct buffer folded = {0};
    if (span_has(written, "`") || span_starts(trim_punctuation(written), "-")) {
        buffer_add(&folded, written); /* -r is not -R, nor `String` `string` */
    } else {
        words_fold(&folded, written);
    }
    struct span token = trim_punctuation(arena_take(tokenizer->arena, &folded));
    if (!token.size || word_is_among(token, fillers)) {
        return;
    }
    struct wording *wording = &tokenizer->wording;
    struct span *tokens =
        arena_extend(tokenizer->arena, wording->tokens, wording->count, sizeof token);
    if (tokens) {
        tokens[wording->count++] = token;
        wording->tokens = tokens;
    }
}

static bool is_separator(int32_t c) {
    bool is_wide_punctuation = (c >= 0x3000 && c <= 0x3002) || c == 0xff01 || c == 0xff0c;
    bool is_curly_quote = c == 0x201c || c == 0x201d;
    return c <= ' ' || c == 0xa0 || is_wide_punctuation || is_curly_quote;
}

struct wording wording_of(struct arena *arena, struct span lesson) {
    struct tokenizer tokenizer = {arena, {0}};
    struct span token = span_head(lesson, 0);
    while (lesson.size) {
        struct span before = lesson;
        int32_t c = utf8_take(&lesson);
        struct span character = span_head(before, before.size - lesson.size);
        if (!is_separator(c) && !is_unspaced(c)) {
            token.size += character.size;
            continue;
        }
        add_token(&tokenizer, token);
        if (is_unspaced(c)) {
            add_token(&tokenizer, character);
        }
        token = span_head(lesson, 0);
    }
    add_token(&tokenizer, token);
    return tokenizer.wording;
}

int64_t wording_key(const struct wording *wording) {
    uint64_t key = 0;
    for (size_t i = 0; i < wording->count; i++) {
        key = key * 31 + span_hash(wording->tokens[i]);
    }
    return (int64_t)(key >> 1);
}

/* Anything but plain letters may be a number, a symbol, or a negation in another language. */
static bool is_harmless_addition(struct span token) {
    return token.size > 1 && is_letters(token) && !word_is_among(token, reversing_words) &&
           !span_starts(token, "non-");
}

bool wordings_agree(const struct wording *a, const struct wording *b) {
    const struct wording *shorter = a->count < b->count ? a : b;
    const struct wording *longer = a->count < b->count ? b : a;
    size_t matched = 0;
    for (size_t i = 0; i < longer->count; i++) {
        if (matched < shorter->count && span_same(longer->tokens[i], shorter->tokens[matched])) {
            matched++;
        } else if (!is_harmless_addition(longer->tokens[i])) {
            return false;
        }
    }
    return matched == shorter->count;
}
