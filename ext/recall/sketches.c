#include "recall/sketches.h"

#include "recall/personal.h"

enum { SKETCH_WORDS = EMBED_DIMENSIONS / 64, FIRST_CAPACITY = 1024 };

struct sketch {
    uint64_t signs[SKETCH_WORDS];
    int64_t seq;
};

/* A forgotten lesson's sketch stays; reading the lesson then finds nothing. */
struct sketches {
    size_t capacity;
    size_t count;
    size_t committed_count; /* what came later may yet be rolled back, and is read again */
    int64_t committed_id;
    struct sketch items[];
};

/* Any fixed order of the bits serves, so it takes the sign bits of eight bytes at a time. */
static struct sketch sketch_of(const int8_t *values, int64_t seq) {
    struct sketch sketch = {.seq = seq};
    for (size_t i = 0; i < EMBED_DIMENSIONS / 8; i++) {
        uint64_t bytes = 0;
        memcpy(&bytes, values + 8 * i, sizeof bytes);
        sketch.signs[i / 8] |= (bytes & 0x8080808080808080U) >> i % 8;
    }
    return sketch;
}

/* Counts bits in parallel: as fast as needed, on any processor. */
static unsigned distance(const struct sketch *a, const struct sketch *b) {
    uint64_t per_byte = 0;
    for (size_t i = 0; i < SKETCH_WORDS; i++) {
        uint64_t bits = a->signs[i] ^ b->signs[i];
        bits -= bits >> 1 & 0x5555555555555555U;
        bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
        per_byte += (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU;
    }
    uint64_t per_pair = (per_byte & 0x00ff00ff00ff00ffU) + (per_byte >> 8 & 0x00ff00ff00ff00ffU);
    return (unsigned)(per_pair * 0x0001000100010001U >> 48);
}

static struct sketches **sketches_of(const struct search *search) {
    return search_is_personal(search) ? &search->session->personal->sketches
                                      : &search->session->sketches;
}

static bool make_room(struct sketches **kept) {
    struct sketches *old = *kept;
    if (old && old->count < old->capacity) {
        return true;
    }
    struct sketches header = old ? *old : (struct sketches){0};
    header.capacity += header.capacity / 2 + FIRST_CAPACITY;
    struct sketches *grown =
        sqlite3_realloc64(old, sizeof header + header.capacity * sizeof(struct sketch));
    if (grown) {
        *grown = header;
        *kept = grown;
    }
    return grown != NULL;
}

static int catch_up(const struct search *search) {
    static const char sql[] = "SELECT id, lesson_seq, vector FROM lesson_vectors"
                              " WHERE id > ?1 AND model = '" EMBED_MODEL_NAME "' ORDER BY id";
    struct sketches **kept = sketches_of(search);
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    bool is_committed = sqlite3_txn_state(search->statements->db, NULL) != SQLITE_TXN_WRITE;
    (*kept)->count = (*kept)->committed_count;
    sqlite3_bind_int64(row, 1, (*kept)->committed_id);
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        if (!make_room(kept)) {
            return statement_finish(row, SQLITE_NOMEM, search->error);
        }
        struct sketches *sketches = *kept;
        const int8_t *values = sqlite3_column_blob(row, 2);
        if (values && sqlite3_column_bytes(row, 2) == EMBED_DIMENSIONS) {
            sketches->items[sketches->count++] = sketch_of(values, sqlite3_column_int64(row, 1));
        }
        if (is_committed) {
            sketches->committed_count = sketches->count;
            sketches->committed_id = sqlite3_column_int64(row, 0);
        }
    }
    return statement_finish(row, code, search->error);
}

int sketches_near(const struct search *search, const int8_t *query, size_t wanted,
                  struct shortlist *shortlist) {
    *shortlist = (struct shortlist){0};
    if (!make_room(sketches_of(search))) {
        return error_no_memory(search->error);
    }
    int code = catch_up(search);
    if (code != SQLITE_OK) {
        return code;
    }
    const struct sketches *sketches = *sketches_of(search);
    uint16_t *distances = sqlite3_malloc64((sketches->count + 1) * sizeof *distances);
    shortlist->rows = sqlite3_malloc64(wanted * sizeof *shortlist->rows);
    if (!distances || !shortlist->rows) {
        sqlite3_free(distances);
        return error_no_memory(search->error);
    }
    struct sketch target = sketch_of(query, 0);
    size_t at_distance[EMBED_DIMENSIONS + 1] = {0};
    for (size_t i = 0; i < sketches->count; i++) {
        distances[i] = (uint16_t)distance(&target, &sketches->items[i]);
        at_distance[distances[i]]++;
    }

    unsigned edge = 0;
    size_t room_at_edge = wanted;
    while (edge < EMBED_DIMENSIONS && at_distance[edge] < room_at_edge) {
        room_at_edge -= at_distance[edge++];
    }
    for (size_t i = sketches->count; i-- > 0;) {
        if (distances[i] < edge || (distances[i] == edge && room_at_edge > 0)) {
            room_at_edge -= distances[i] == edge;
            shortlist->rows[shortlist->count++] = (struct scored_row){sketches->items[i].seq, 0};
        }
    }
    shortlist->lesson_count = (int64_t)sketches->count;
    sqlite3_free(distances);
    return SQLITE_OK;
}

void sketches_free(struct sketches *sketches) {
    sqlite3_free(sketches);
}
