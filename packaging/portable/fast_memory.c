/* The C library that zig links statically searches and compares one byte at a time, which made the
 * hook slower than with glibc. These take eight at a time, on little-endian processors. */
#include <stddef.h>
#include <stdint.h>

void *memchr(const void *start, int wanted, size_t size);
int memcmp(const void *left, const void *right, size_t size);
int bcmp(const void *left, const void *right, size_t size);

typedef uint64_t __attribute__((may_alias, aligned(1))) word;

static const uint64_t low_bits = 0x0101010101010101;
static const uint64_t high_bits = 0x8080808080808080;

/* `size` may reach past the memory when a match comes first. An aligned word never leaves a page.
 */
void *memchr(const void *start, int wanted, size_t size) {
    const char *bytes = start;
    size_t before = (uintptr_t)start % sizeof(word);
    uint64_t ignored = (UINT64_C(1) << (8 * before)) - 1;
    uint64_t pattern = low_bits * (unsigned char)wanted;
    for (size_t done = 0; done < size; done += sizeof(word) - before, before = 0, ignored = 0) {
        uint64_t differences = (*(const word *)(bytes + done - before) ^ pattern) | ignored;
        uint64_t matches = (differences - low_bits) & ~differences & high_bits;
        if (matches) {
            size_t index = done + (size_t)__builtin_ctzll(matches) / 8 - before;
            return index < size ? (void *)(bytes + index) : NULL;
        }
    }
    return NULL;
}

int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *one = left;
    const unsigned char *other = right;
    size_t done = 0;
    while (size - done >= sizeof(word) &&
           *(const word *)(one + done) == *(const word *)(other + done)) {
        done += sizeof(word);
    }
    while (done < size && one[done] == other[done]) {
        done++;
    }
    return done < size ? one[done] - other[done] : 0;
}

/* The compiler calls this where only equality matters. */
int bcmp(const void *left, const void *right, size_t size) {
    return memcmp(left, right, size);
}
