/* Levenshtein distance by Myers' bit-vector method. Neighbouring cells of the edit matrix differ by
 * -1, 0 or +1, so two machine words hold 64 cells of a column. The matrix is worked through in
 * stripes of a few words, which keeps the state in registers and the memory linear. */
#include "text/similarity.h"

#include "base/utf8.h"

enum { ASCII = 128, WORD_BITS = 64, STRIPE_WORDS = 4, STRIPE_ROWS = STRIPE_WORDS * WORD_BITS };
enum { RISES = 1, FALLS = 2 };

struct symbols {
    uint32_t *data;
    size_t count;
};

/* For one symbol, the rows of the stripe that hold it. */
struct occurrences {
    uint64_t words[STRIPE_WORDS];
};

/* Numbers code points densely, so that they can index an array. ASCII stands for itself. */
struct alphabet {
    struct letter {
        uint32_t code_point;
        uint32_t symbol;
    } * slots;
    uint32_t mask;
    uint32_t size;
};

static uint32_t symbol_of(struct alphabet *alphabet, uint32_t code_point) {
    uint32_t slot = (code_point * 0x9E3779B1U) >> 12;
    for (;; slot++) {
        struct letter *letter = &alphabet->slots[slot & alphabet->mask];
        if (!letter->code_point) {
            *letter = (struct letter){code_point, alphabet->size++};
        }
        if (letter->code_point == code_point) {
            return letter->symbol;
        }
    }
}

static void decode(struct span text, struct symbols *out, size_t *wide_count) {
    size_t count = 0;
    for (size_t at = 0; at < text.size;) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte < ASCII) {
            out->data[count++] = byte;
            at++;
        } else {
            struct span rest = span_from(text, at);
            out->data[count++] = (uint32_t)utf8_take(&rest);
            at = text.size - rest.size;
            ++*wide_count;
        }
    }
    out->count = count;
}

static void renumber(struct alphabet *alphabet, struct symbols text) {
    for (size_t i = 0; i < text.count; i++) {
        if (text.data[i] >= ASCII) {
            text.data[i] = symbol_of(alphabet, text.data[i]);
        }
    }
}

/* Gives the number of symbols in use, or 0 when out of memory. */
static size_t share_alphabet(struct symbols a, struct symbols b, size_t wide_count) {
    if (!wide_count) {
        return ASCII;
    }
    size_t slots = 16;
    while (slots < 2 * wide_count) {
        slots *= 2;
    }
    struct alphabet alphabet = {sqlite3_malloc64(slots * sizeof(struct letter)),
                                (uint32_t)slots - 1, ASCII};
    if (!alphabet.slots) {
        return 0;
    }
    memset(alphabet.slots, 0, slots * sizeof(struct letter));
    renumber(&alphabet, a);
    renumber(&alphabet, b);
    sqlite3_free(alphabet.slots);
    return alphabet.size;
}

static void drop_common_ends(struct symbols *a, struct symbols *b) {
    while (a->count && b->count && a->data[0] == b->data[0]) {
        *a = (struct symbols){a->data + 1, a->count - 1};
        *b = (struct symbols){b->data + 1, b->count - 1};
    }
    while (a->count && b->count && a->data[a->count - 1] == b->data[b->count - 1]) {
        a->count--;
        b->count--;
    }
}

/* Crosses all columns and gives the change in distance down the last one. `edge` holds the steps
 * along the stripe's top on entry, and along its bottom on return. */
__attribute__((always_inline)) static inline int64_t cross_stripe(const struct occurrences *table,
                                                                  size_t rows, size_t words,
                                                                  struct symbols columns,
                                                                  uint8_t *edge) {
    uint64_t rising[STRIPE_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    uint64_t falling[STRIPE_WORDS] = {0};
    for (size_t column = 0; column < columns.count; column++) {
        const uint64_t *equal = table[columns.data[column]].words;
        uint64_t rise_in = edge[column] & RISES;
        uint64_t fall_in = edge[column] / FALLS;
#pragma GCC unroll 4
        for (size_t w = 0; w < words; w++) {
            uint64_t match = equal[w] | fall_in;
            uint64_t level = (((match & rising[w]) + rising[w]) ^ rising[w]) | match | falling[w];
            uint64_t rise = falling[w] | ~(level | rising[w]);
            uint64_t fall = level & rising[w];
            uint64_t shifted_rise = 2 * rise + rise_in;
            rising[w] = (2 * fall + fall_in) | ~(level | shifted_rise);
            falling[w] = level & shifted_rise;
            rise_in = rise >> (WORD_BITS - 1);
            fall_in = fall >> (WORD_BITS - 1);
        }
        edge[column] = (uint8_t)(rise_in * RISES + fall_in * FALLS);
    }
    int64_t change = 0;
    for (size_t w = 0; w < words && w * WORD_BITS < rows; w++) {
        size_t left = rows - w * WORD_BITS;
        uint64_t used = left < WORD_BITS ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
        change += __builtin_popcountll(rising[w] & used) - __builtin_popcountll(falling[w] & used);
    }
    return change;
}

/* The distance, or -1 when out of memory. */
static int64_t distance(struct symbols rows, struct symbols columns, size_t symbol_count) {
    size_t table_size = symbol_count * sizeof(struct occurrences);
    struct occurrences *table = sqlite3_malloc64(table_size + columns.count);
    if (!table) {
        return -1;
    }
    memset(table, 0, table_size);
    uint8_t *edge = memset((uint8_t *)table + table_size, RISES, columns.count);
    int64_t total = (int64_t)columns.count;
    for (size_t top = 0; top < rows.count; top += STRIPE_ROWS) {
        const uint32_t *stripe = rows.data + top;
        size_t height = rows.count - top < STRIPE_ROWS ? rows.count - top : STRIPE_ROWS;
        for (size_t row = 0; row < height; row++) {
            table[stripe[row]].words[row / WORD_BITS] |= (uint64_t)1 << (row % WORD_BITS);
        }
        total += height <= WORD_BITS ? cross_stripe(table, height, 1, columns, edge)
                                     : cross_stripe(table, height, STRIPE_WORDS, columns, edge);
        for (size_t row = 0; top + height < rows.count && row < height; row++) {
            table[stripe[row]] = (struct occurrences){0};
        }
    }
    sqlite3_free(table);
    return total;
}

static int too_long(struct error *error) {
    return error_set(error, SQLITE_TOOBIG, "similarity takes texts of at most %d characters",
                     SIMILARITY_MAX_CHARACTERS);
}

static int compare(struct symbols a, struct symbols b, size_t wide_count, double *similarity,
                   struct error *error) {
    size_t longer = a.count > b.count ? a.count : b.count;
    if (longer > SIMILARITY_MAX_CHARACTERS) {
        return too_long(error);
    }
    drop_common_ends(&a, &b);
    size_t symbol_count = share_alphabet(a, b, wide_count);
    int64_t edits = symbol_count ? distance(a, b, symbol_count) : -1;
    if (edits < 0) {
        return error_no_memory(error);
    }
    *similarity = longer ? 1.0 - (double)edits / (double)longer : 1.0;
    return SQLITE_OK;
}

int text_similarity(struct span a, struct span b, double *similarity, struct error *error) {
    const size_t most_bytes = (size_t)SIMILARITY_MAX_CHARACTERS * UTF8_LONGEST;
    if (a.size > most_bytes || b.size > most_bytes) {
        return too_long(error);
    }
    uint32_t *memory = sqlite3_malloc64((a.size + b.size + 1) * sizeof *memory);
    if (!memory) {
        return error_no_memory(error);
    }
    struct symbols first = {memory, 0};
    struct symbols second = {memory + a.size, 0};
    size_t wide_count = 0;
    decode(a, &first, &wide_count);
    decode(b, &second, &wide_count);
    int code = compare(first, second, wide_count, similarity, error);
    sqlite3_free(memory);
    return code;
}
