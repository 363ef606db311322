/* One pass does the work of BERT's three stages. It normalises (no control characters, accents or
 * capitals), splits into words (at spaces, and around punctuation and ideographs), and covers each
 * word with the longest pieces of the vocabulary. */
#include "embed/tokenize.h"

#include "base/utf8.h"

#include <utf8proc.h>

enum { LONGEST_WORD = 100, LONGEST_DECOMPOSITION = 8, MARK_SIZE = 2 };

/* What stands before a piece that continues a word. */
static const char continuation_mark[MARK_SIZE] = {'#', '#'};

static const struct {
    const char *text;
    int token;
} special_tokens[] = {
    {"[PAD]", TOKEN_PADDING}, {"[UNK]", TOKEN_UNKNOWN}, {"[CLS]", TOKEN_START},
    {"[SEP]", TOKEN_END},     {"[MASK]", TOKEN_MASK},
};

/* The gap before 0x2B920 is the reference tokenizer's. */
static const struct {
    int32_t first;
    int32_t last;
} ideographs[] = {
    {0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},   {0x20000, 0x2A6DF},
    {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F},
};

struct tokenizer {
    const struct vocabulary *vocabulary;
    struct tokens *tokens;
    int length;                 /* of the current word in characters; LONGEST_WORD + 1 if longer */
    int ends[LONGEST_WORD + 1]; /* ends[n] is the size in bytes of its first n characters */
    char word[LONGEST_WORD * UTF8_LONGEST];
};

static bool is_full(const struct tokens *tokens) {
    return tokens->count == MAX_TOKENS - 1; /* the last place is for TOKEN_END */
}

static void add_token(struct tokens *tokens, int token) {
    if (!is_full(tokens)) {
        tokens->ids[tokens->count++] = (uint16_t)token;
    }
}

/* Steps `*position` over the longest piece that starts there. -1 when there is none. */
static int take_piece(const struct tokenizer *tokenizer, int *position) {
    char piece[MARK_SIZE + sizeof tokenizer->word];
    int start = tokenizer->ends[*position];
    int mark_size = *position > 0 ? MARK_SIZE : 0;
    memcpy(piece, continuation_mark, MARK_SIZE);
    memcpy(piece + mark_size, tokenizer->word + start, tokenizer->ends[tokenizer->length] - start);
    for (int end = tokenizer->length; end > *position; end--) {
        struct span candidate = {piece, mark_size + tokenizer->ends[end] - start};
        int token = vocabulary_find(tokenizer->vocabulary, candidate);
        if (token >= 0) {
            *position = end;
            return token;
        }
    }
    return -1;
}

static bool add_pieces(struct tokenizer *tokenizer) {
    for (int position = 0; position < tokenizer->length;) {
        int token = take_piece(tokenizer, &position);
        if (token < 0) {
            return false;
        }
        add_token(tokenizer->tokens, token);
    }
    return true;
}

/* A word that pieces cannot cover to its end is one unknown token. */
static void end_word(struct tokenizer *tokenizer) {
    int count_before = tokenizer->tokens->count;
    if (tokenizer->length > LONGEST_WORD || !add_pieces(tokenizer)) {
        tokenizer->tokens->count = count_before;
        add_token(tokenizer->tokens, TOKEN_UNKNOWN);
    }
    tokenizer->length = 0;
}

static void extend_word(struct tokenizer *tokenizer, int32_t character) {
    if (tokenizer->length >= LONGEST_WORD) {
        tokenizer->length = LONGEST_WORD + 1;
        return;
    }
    int end = tokenizer->ends[tokenizer->length++];
    utf8proc_uint8_t *place = (utf8proc_uint8_t *)tokenizer->word + end;
    tokenizer->ends[tokenizer->length] = end + (int)utf8proc_encode_char(character, place);
}

static bool is_ideograph(int32_t character) {
    for (size_t i = 0; i < COUNT_OF(ideographs) && character >= ideographs[i].first; i++) {
        if (character <= ideographs[i].last) {
            return true;
        }
    }
    return false;
}

static bool is_punctuation(int32_t character, utf8proc_category_t category) {
    if (character < 0x80) {
        return !ascii_is_alnum((char)character);
    }
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

static bool is_space(int32_t character, utf8proc_category_t category) {
    return character == '\t' || character == '\n' || character == '\r' ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

static bool is_dropped(int32_t character, utf8proc_category_t category) {
    return character == UTF8_REPLACEMENT || category == UTF8PROC_CATEGORY_CC ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_CO ||
           category == UTF8PROC_CATEGORY_MN;
}

static void read_decomposed(struct tokenizer *tokenizer, int32_t character) {
    utf8proc_category_t category = utf8proc_category(character);
    if (is_space(character, category)) {
        end_word(tokenizer);
    } else if (is_dropped(character, category)) {
        return;
    } else if (is_punctuation(character, category) || is_ideograph(character)) {
        end_word(tokenizer);
        extend_word(tokenizer, character);
        end_word(tokenizer);
    } else {
        extend_word(tokenizer, utf8proc_tolower(character));
    }
}

static void read_character(struct tokenizer *tokenizer, int32_t character) {
    utf8proc_int32_t parts[LONGEST_DECOMPOSITION];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(character, parts, LONGEST_DECOMPOSITION, UTF8PROC_DECOMPOSE, NULL);
    for (utf8proc_ssize_t i = 0; i < count && i < LONGEST_DECOMPOSITION; i++) {
        read_decomposed(tokenizer, parts[i]);
    }
}

static bool take_special_token(struct tokenizer *tokenizer, struct span *text) {
    for (size_t i = 0; text->data[0] == '[' && i < COUNT_OF(special_tokens); i++) {
        if (span_take(text, special_tokens[i].text)) {
            end_word(tokenizer);
            add_token(tokenizer->tokens, special_tokens[i].token);
            return true;
        }
    }
    return false;
}

void tokenize(const struct vocabulary *vocabulary, struct span text, struct tokens *tokens) {
    struct tokenizer tokenizer = {.vocabulary = vocabulary, .tokens = tokens};
    *tokens = (struct tokens){.count = 1, .ids = {TOKEN_START}};
    while (text.size > 0 && !is_full(tokens)) {
        if (!take_special_token(&tokenizer, &text)) {
            read_character(&tokenizer, utf8_take(&text));
        }
    }
    end_word(&tokenizer);
    tokens->ids[tokens->count++] = TOKEN_END;
}
