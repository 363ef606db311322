#include "text/grams.h"

#include <math.h>

/* Slides the window on to the byte at `at`, which may be the space that follows the text. */
static uint64_t slide(const struct grams *grams, uint64_t key, struct span text, size_t at) {
    unsigned char next = at < text.size ? (unsigned char)text.data[at] : ' ';
    return (key << 8 | next) & (((uint64_t)1 << 8 * grams->width) - 1);
}

static size_t find_slot(const struct grams *grams, uint64_t key) {
    size_t slot = (size_t)(key * 0x9e3779b97f4a7c15U >> 48) & grams->slot_mask;
    while (grams->slots[slot] && grams->keys[grams->slots[slot] - 1] != key) {
        slot = (slot + 1) & grams->slot_mask;
    }
    return slot;
}

void grams_init(struct grams *grams, struct span text, size_t width) {
    grams->width = width;
    grams->count = 0;
    size_t slots = GRAM_SLOTS;
    while (slots / 2 >= 16 * (text.size + 1)) {
        slots /= 2;
    }
    grams->slot_mask = slots - 1;
    memset(grams->slots, 0, slots * sizeof *grams->slots);
    uint64_t key = ' ';
    for (size_t at = 0; at <= text.size && at < MOST_GRAMS; at++) {
        key = slide(grams, key, text, at);
        size_t slot = find_slot(grams, key);
        if (at + 2 >= width && !grams->slots[slot]) {
            grams->keys[grams->count++] = key;
            grams->slots[slot] = (uint16_t)grams->count;
        }
    }
}

size_t grams_mark(const struct grams *grams, struct span text, bool *found) {
    size_t count = 0;
    uint64_t key = ' ';
    for (size_t at = 0; at <= text.size; at++) {
        key = slide(grams, key, text, at);
        size_t position = grams->slots[find_slot(grams, key)];
        if (position) {
            count += !found[position - 1];
            found[position - 1] = true;
        }
    }
    return count;
}

double grams_cosine(const struct grams *grams, struct span text) {
    bool found[MOST_GRAMS] = {0};
    size_t shared = grams_mark(grams, text, found);
    return shared ? (double)shared / sqrt((double)grams->count * (double)(text.size + 2)) : 0;
}
