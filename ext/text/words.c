#include "text/words.h"

#include "base/utf8.h"

#include <utf8proc.h>

enum { LONGEST_EXPANSION = 18 }; /* of one character, in Unicode's compatibility decompositions */

enum shape { SHAPE_NONE, SHAPE_LOWER, SHAPE_UPPER, SHAPE_DIGIT, SHAPE_JOINER, SHAPE_UNSPACED };

struct splitter {
    word_visitor *visit;
    void *context;
    bool is_ascii; /* of the piece being split */
};

struct word {
    char bytes[LONGEST_WORD];
    size_t size; /* keeps growing past the array, to mark a word as too long */
};

static bool is_ideograph(int32_t c) {
    return (c >= 0x3400 && c <= 0x9fff) || (c >= 0xf900 && c <= 0xfaff) ||
           (c >= 0x20000 && c <= 0x323af);
}

bool is_unspaced(int32_t c) {
    bool is_thai_lao_burmese_or_khmer =
        (c >= 0xe00 && c <= 0xeff) || (c >= 0x1000 && c <= 0x109f) || (c >= 0x1780 && c <= 0x17ff);
    bool is_kana = c == 0x3005 || (c >= 0x3041 && c <= 0x30ff && c != 0x30fb);
    bool is_hangul = c >= 0xac00 && c <= 0xd7a3;
    return is_thai_lao_burmese_or_khmer || is_kana || is_hangul || is_ideograph(c);
}

static bool is_accent(int32_t c) {
    return c >= 0x300 && c <= 0x36f;
}

static size_t expand(int32_t c, utf8proc_option_t options, int32_t out[LONGEST_EXPANSION]) {
    utf8proc_ssize_t count = utf8proc_decompose_char(c, out, LONGEST_EXPANSION, options, NULL);
    return count < 0 || count > LONGEST_EXPANSION ? 0 : (size_t)count;
}

/* Replaces compatibility forms, drops accents, and composes the rest again. */
static void add_normalized(struct buffer *out, struct span text, utf8proc_option_t options) {
    int32_t pair[2] = {0}; /* a character waits here for marks that may join it */
    while (text.size) {
        int32_t parts[LONGEST_EXPANSION];
        int32_t c = utf8_take(&text);
        size_t count =
            expand(c == 0x2019 ? '\'' : c, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | options, parts);
        for (size_t i = 0; i < count; i++) {
            pair[1] = parts[i];
            if (is_accent(parts[i]) || (pair[0] && parts[i] > 0x7f &&
                                        utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE) == 1)) {
                continue;
            }
            if (pair[0]) {
                utf8_add(out, pair[0]);
            }
            pair[0] = parts[i];
        }
    }
    if (pair[0]) {
        utf8_add(out, pair[0]);
    }
}

static size_t ascii_size(struct span text) {
    size_t size = 0;
    for (uint64_t bytes = 0; size + sizeof bytes <= text.size; size += sizeof bytes) {
        memcpy(&bytes, text.data + size, sizeof bytes);
        if (bytes & 0x8080808080808080U) {
            break;
        }
    }
    while (size < text.size && (unsigned char)text.data[size] < 0x80) {
        size++;
    }
    return size;
}

/* Takes the longest start that is ASCII, or else the text up to the next space. */
static struct span take_piece(struct span *text, bool *is_ascii) {
    size_t size = ascii_size(*text);
    while (size < text->size && size > 0 && !ascii_is_space(text->data[size - 1])) {
        size--;
    }
    *is_ascii = size > 0;
    while (!*is_ascii && size < text->size && !ascii_is_space(text->data[size])) {
        size++;
    }
    struct span piece = span_head(*text, size);
    *text = span_from(*text, size);
    return piece;
}

void words_fold(struct buffer *out, struct span text) {
    while (text.size) {
        bool is_ascii = false;
        struct span piece = take_piece(&text, &is_ascii);
        if (!is_ascii) {
            add_normalized(out, piece, UTF8PROC_CASEFOLD);
            continue;
        }
        size_t start = out->size;
        buffer_add(out, piece);
        char *data = out->data;
        for (size_t i = start, end = out->size; i < end; i++) {
            data[i] = ascii_to_lower(data[i]);
        }
    }
}

static enum shape wide_shape(int32_t c) {
    utf8proc_category_t category = utf8proc_category(c);
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO ||
        (c >= 0xfe00 && c <= 0xfe0f)) { /* variation selectors follow emoji */
        return SHAPE_NONE;
    }
    if (is_unspaced(c)) {
        return SHAPE_UNSPACED;
    }
    return category == UTF8PROC_CATEGORY_LU ? SHAPE_UPPER : SHAPE_LOWER;
}

static inline enum shape first_shape(struct span text) {
    if (!text.size) {
        return SHAPE_NONE;
    }
    char c = text.data[0];
    if ((unsigned char)c >= 0x80) {
        return wide_shape(utf8_take(&text));
    }
    if (ascii_is_alpha(c)) {
        return ascii_is_lower(c) ? SHAPE_LOWER : SHAPE_UPPER;
    }
    if (ascii_is_digit(c)) {
        return SHAPE_DIGIT;
    }
    return c == '_' ? SHAPE_JOINER : SHAPE_NONE;
}

static void add_bytes(struct word *word, const void *bytes, size_t size) {
    if (word->size + size <= sizeof word->bytes) {
        memcpy(word->bytes + word->size, bytes, size);
    }
    word->size += size;
}

static inline void move_folded(struct word *word, struct span *text) {
    if ((unsigned char)text->data[0] < 0x80) {
        if (word->size < sizeof word->bytes) {
            word->bytes[word->size] = ascii_to_lower(text->data[0]);
        }
        word->size++;
        *text = (struct span){text->data + 1, text->size - 1};
        return;
    }
    int32_t folded[LONGEST_EXPANSION];
    size_t count = expand(utf8_take(text), UTF8PROC_CASEFOLD, folded);
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[UTF8_LONGEST];
        add_bytes(word, bytes, (size_t)utf8proc_encode_char(folded[i], bytes));
    }
}

static void emit(const struct splitter *splitter, const struct word *word, size_t start,
                 bool is_plain) {
    if (word->size > start && word->size <= sizeof word->bytes) {
        splitter->visit(splitter->context, (struct span){word->bytes + start, word->size - start},
                        is_plain && splitter->is_ascii ? WORD_PLAIN : WORD_DERIVED);
    }
}

/* Moves the punctuation that belongs to a word (C++, C#, don't), and drops a possessive. */
static bool move_ending(struct word *word, struct span *text) {
    if (!text->size || !strchr("+#'", text->data[0])) {
        return false;
    }
    static const struct {
        const char *written;
        const char *spelled;
        bool needs_initial; /* `count++` is still count */
    } endings[] = {{"++", "plusplus", true}, {"#", "sharp", true}, {"'t", "t", false},
                   {"'T", "t", false},       {"'s", "", false},    {"'ll", "", false},
                   {"'re", "", false},       {"'ve", "", false},   {"'m", "", false},
                   {"'d", "", false}};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct span rest = *text;
        if ((word->size == 1 || !endings[i].needs_initial) &&
            span_take(&rest, endings[i].written) && first_shape(rest) != SHAPE_LOWER) {
            add_bytes(word, endings[i].spelled, strlen(endings[i].spelled));
            *text = rest;
            return endings[i].spelled[0] != '\0';
        }
    }
    return false;
}

/* At the D of parseDate, or the S of HTTPServer but not the L of URLs. */
static bool starts_part(enum shape previous, struct span text) {
    utf8_take(&text);
    bool is_plural = span_starts(text, "s") && first_shape(span_from(text, 1)) != SHAPE_LOWER;
    bool lower_follows = first_shape(text) == SHAPE_LOWER && !is_plural;
    return previous == SHAPE_LOWER || (previous != SHAPE_NONE && lower_follows);
}

static void split_identifier(const struct splitter *splitter, struct span *text) {
    struct word word;
    word.size = 0;
    size_t part_start = 0;
    bool has_humps = false;
    enum shape previous = SHAPE_NONE;
    for (enum shape shape = first_shape(*text); shape != SHAPE_NONE && shape != SHAPE_UNSPACED;
         shape = first_shape(*text)) {
        if (shape == SHAPE_JOINER) {
            *text = span_from(*text, 1);
            previous = SHAPE_JOINER;
            continue;
        }
        bool is_hump =
            shape == SHAPE_UPPER && previous != SHAPE_JOINER && starts_part(previous, *text);
        if (is_hump || previous == SHAPE_JOINER) {
            has_humps = has_humps || is_hump;
            emit(splitter, &word, part_start, !has_humps);
            part_start = word.size;
        }
        move_folded(&word, text);
        previous = shape;
    }
    bool has_ending = move_ending(&word, text);
    emit(splitter, &word, part_start, !has_humps && !has_ending);
    if (part_start > 0) {
        emit(splitter, &word, 0, false);
    }
}

/* Overlapping pairs find a word of two or more characters without a dictionary. */
static void split_unspaced(const struct splitter *splitter, struct span *text) {
    const char *previous = NULL;
    while (first_shape(*text) == SHAPE_UNSPACED) {
        const char *start = text->data;
        int32_t c = utf8_take(text);
        struct span single = {start, (size_t)(text->data - start)};
        if (previous) {
            struct span pair = {previous, (size_t)(text->data - previous)};
            splitter->visit(splitter->context, pair, WORD_DERIVED);
        }
        if (!previous && first_shape(*text) != SHAPE_UNSPACED) {
            splitter->visit(splitter->context, single, WORD_DERIVED);
        } else if (is_ideograph(c)) {
            splitter->visit(splitter->context, single, WORD_IDEOGRAPH);
        }
        previous = start;
    }
}

/* Most words are lower case and end at a space, and need no copy. */
static bool take_simple_word(const struct splitter *splitter, struct span *text) {
    size_t size = 0;
    while (size < text->size && ascii_is_lower(text->data[size])) {
        size++;
    }
    if (!splitter->is_ascii || size > LONGEST_WORD ||
        (size < text->size && text->data[size] != ' ')) {
        return false;
    }
    if (size) {
        splitter->visit(splitter->context, span_head(*text, size), WORD_PLAIN);
    }
    *text = span_from(*text, size + 1);
    return true;
}

static void split(const struct splitter *splitter, struct span text) {
    while (text.size) {
        if (take_simple_word(splitter, &text)) {
            continue;
        }
        enum shape shape = first_shape(text);
        if (shape == SHAPE_UNSPACED) {
            split_unspaced(splitter, &text);
        } else if (shape != SHAPE_NONE) {
            split_identifier(splitter, &text);
        } else if (splitter->is_ascii) {
            text = span_from(text, 1);
        } else {
            utf8_take(&text);
        }
    }
}

bool words_visit(struct span text, word_visitor *visit, void *context) {
    struct splitter splitter = {visit, context, false};
    struct buffer normalized = {0};
    while (text.size) {
        struct span piece = take_piece(&text, &splitter.is_ascii);
        if (!splitter.is_ascii) {
            buffer_truncate(&normalized, 0);
            add_normalized(&normalized, piece, 0);
            piece = buffer_span(&normalized);
        }
        split(&splitter, piece);
    }
    bool is_whole = !normalized.failed;
    buffer_free(&normalized);
    return is_whole;
}

struct overlap {
    struct buffer folded;
    bool is_possible;
};

static void look_for_start(void *context, struct span word, enum word_kind kind) {
    struct overlap *overlap = context;
    char start[] = {word.data[0], (char)(word.size > 1 ? word.data[1] : 0),
                    (char)(word.size > 5 ? word.data[2] : 0), 0}; /* what stemming leaves */
    overlap->is_possible = overlap->is_possible || kind != WORD_PLAIN ||
                           strstr(buffer_text(&overlap->folded), start) != NULL;
}

bool words_may_overlap(struct span words, struct span text) {
    struct overlap overlap = {0};
    words_fold(&overlap.folded, text);
    bool is_sure = words_visit(words, look_for_start, &overlap) && !overlap.folded.failed;
    buffer_free(&overlap.folded);
    return overlap.is_possible || !is_sure;
}
