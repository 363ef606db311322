#include "embed/vocabulary.h"

enum { LARGEST_FILE = 1 << 20 };

/* Of every piece in order, so that line endings do not count. */
static const uint64_t expected_checksum = 0xE1BBE22199DD500BU;

static uint64_t fold(uint64_t checksum, uint64_t hash) {
    return checksum * 31 + hash;
}

static size_t first_slot(uint64_t hash) {
    return (hash ^ (hash >> 32)) % VOCABULARY_SLOTS;
}

static size_t next_slot(size_t slot) {
    return (slot + 1) % VOCABULARY_SLOTS;
}

static struct span piece_of(const struct vocabulary *vocabulary, int token) {
    return (struct span){vocabulary->text + vocabulary->starts[token], vocabulary->sizes[token]};
}

/* False for a piece that is already there. */
static bool add(struct vocabulary *vocabulary, int token, struct span piece, uint64_t hash) {
    size_t slot = first_slot(hash);
    for (; vocabulary->slots[slot]; slot = next_slot(slot)) {
        if (span_same(piece_of(vocabulary, vocabulary->slots[slot] - 1), piece)) {
            return false;
        }
    }
    vocabulary->starts[token] = (uint32_t)(piece.data - vocabulary->text);
    vocabulary->sizes[token] = (uint8_t)piece.size;
    vocabulary->slots[slot] = (uint16_t)(token + 1);
    return true;
}

int vocabulary_read(struct vocabulary *vocabulary, const struct model_file *file,
                    struct error *error) {
    struct span rest = file->bytes;
    if (rest.size > LARGEST_FILE) {
        return model_file_damaged(file, error, "it is too large for a vocabulary");
    }
    vocabulary->text = rest.data;
    memset(vocabulary->slots, 0, sizeof vocabulary->slots);
    span_take(&rest, "\xEF\xBB\xBF");

    uint64_t checksum = 0;
    for (int token = 0; token < VOCABULARY_SIZE; token++) {
        if (rest.size == 0) {
            return model_file_damaged(file, error, "it has %d of %d lines", token, VOCABULARY_SIZE);
        }
        struct span piece = span_trim_end(span_take_until(&rest, '\n'));
        uint64_t hash = span_hash(piece);
        if (piece.size > UINT8_MAX || !add(vocabulary, token, piece, hash)) {
            return model_file_damaged(file, error, "line %d is repeated or too long", token + 1);
        }
        checksum = fold(checksum, hash);
    }
    if (checksum != expected_checksum || span_trim(rest).size > 0) {
        return model_file_damaged(file, error, "its words are not the model's");
    }
    return SQLITE_OK;
}

int vocabulary_find(const struct vocabulary *vocabulary, struct span piece) {
    size_t slot = first_slot(span_hash(piece));
    for (; vocabulary->slots[slot]; slot = next_slot(slot)) {
        int token = vocabulary->slots[slot] - 1;
        if (span_same(piece_of(vocabulary, token), piece)) {
            return token;
        }
    }
    return -1;
}
