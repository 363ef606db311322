#include "model/sha256.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { BLOCK_SIZE = 64, ROUNDS = 64, WORDS = 8, LENGTH_SIZE = 8 };

struct sha256 {
    uint32_t state[WORDS];
    uint32_t constants[ROUNDS];
};

static int next_prime(int number) {
    number++;
    for (int divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) {
            number++;
            divisor = 1;
        }
    }
    return number;
}

static uint32_t fraction_bits(double number) {
    return (uint32_t)ldexp(number - floor(number), 32);
}

/* The standard defines its constants by the roots of the first primes. */
static void start(struct sha256 *hash) {
    int prime = 1;
    for (int i = 0; i < ROUNDS; i++) {
        prime = next_prime(prime);
        hash->constants[i] = fraction_bits(cbrt(prime));
        if (i < WORDS) {
            hash->state[i] = fraction_bits(sqrt(prime));
        }
    }
}

static uint32_t rotate(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void make_schedule(const unsigned char *block, uint32_t schedule[ROUNDS]) {
    for (int i = 0; i < 16; i++, block += 4) {
        schedule[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    }
    for (int i = 16; i < ROUNDS; i++) {
        uint32_t far = schedule[i - 15];
        uint32_t near = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) +
                      schedule[i - 7] + (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
}

static void add_block(struct sha256 *hash, const void *block) {
    enum { A, B, C, D, E, F, G, H };
    uint32_t schedule[ROUNDS];
    make_schedule(block, schedule);
    uint32_t v[WORDS];
    memcpy(v, hash->state, sizeof v);
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t choice = (v[E] & v[F]) ^ (~v[E] & v[G]);
        uint32_t majority = (v[A] & v[B]) ^ (v[A] & v[C]) ^ (v[B] & v[C]);
        uint32_t first = v[H] + (rotate(v[E], 6) ^ rotate(v[E], 11) ^ rotate(v[E], 25)) + choice +
                         hash->constants[i] + schedule[i];
        uint32_t second = (rotate(v[A], 2) ^ rotate(v[A], 13) ^ rotate(v[A], 22)) + majority;
        uint32_t next[WORDS] = {first + second, v[A], v[B], v[C], v[D] + first, v[E], v[F], v[G]};
        memcpy(v, next, sizeof v);
    }
    for (int i = 0; i < WORDS; i++) {
        hash->state[i] += v[i];
    }
}

void sha256_text(struct span bytes, char text[SHA256_TEXT_SIZE]) {
    struct sha256 hash;
    start(&hash);
    uint64_t bits = (uint64_t)bytes.size * 8;
    for (; bytes.size >= BLOCK_SIZE; bytes = span_from(bytes, BLOCK_SIZE)) {
        add_block(&hash, bytes.data);
    }

    /* The rest, a one bit, zeros, and the length. */
    unsigned char tail[2 * BLOCK_SIZE] = {0};
    memcpy(tail, bytes.data, bytes.size);
    tail[bytes.size] = 0x80;
    size_t size = bytes.size + LENGTH_SIZE < BLOCK_SIZE ? BLOCK_SIZE : sizeof tail;
    for (size_t i = 0; i < LENGTH_SIZE; i++) {
        tail[size - 1 - i] = (unsigned char)(bits >> (8 * i));
    }
    for (size_t offset = 0; offset < size; offset += BLOCK_SIZE) {
        add_block(&hash, tail + offset);
    }
    for (size_t i = 0; i < WORDS; i++) {
        (void)snprintf(text + 8 * i, 9, "%08" PRIx32, hash.state[i]);
    }
}
