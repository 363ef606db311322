/* The BERT pass. Lanes past the last token are computed like the others, and never read. */
#pragma once

#include "embed/pass/attend.h"
#include "embed/pass/multiply.h"

/* The blocks that go through a layer together, so that their inner states fit the L2 cache. */
enum { BATCH = 64 / LANES, CACHE_LINE = 64 };

struct pass {
    size_t count; /* of tokens */
    size_t blocks;
    floats *states; /* these three hold every block */
    floats *keys;
    floats *values;
    floats *update; /* these two hold a batch */
    floats *inner;
    floats *scores; /* one for each token */
};

/* Adds `update` to one block, and gives each token a mean of 0 and a variance of 1 before the
 * norm's own scale and shift. */
KERNEL_TARGET static void add_and_normalize(floats *block, const floats *update,
                                            const struct norm *norm) {
    const float epsilon = 1e-12F;
    floats mean = {0};
    for (size_t i = 0; i < WIDTH; i++) {
        block[i] += update[i];
        mean += block[i];
    }
    mean /= (float)WIDTH;
    floats squares = {0};
    for (size_t i = 0; i < WIDTH; i++) {
        block[i] -= mean;
        squares += block[i] * block[i];
    }
    floats scale = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        scale[lane] = 1 / sqrtf(squares[lane] / WIDTH + epsilon);
    }
    for (size_t i = 0; i < WIDTH; i++) {
        block[i] = MULTIPLY_ADD(block[i] * scale, spread(norm->weight[i]), spread(norm->bias[i]));
    }
}

KERNEL_TARGET static void look_up(const struct pass *pass, const struct weights *weights,
                                  const struct tokens *tokens) {
    for (size_t block = 0; block < pass->blocks; block++) {
        floats *states = pass->states + block * WIDTH;
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t position = block * LANES + lane;
            size_t token = position < pass->count ? tokens->ids[position] : TOKEN_PADDING;
            for (size_t i = 0; i < WIDTH; i++) {
                states[i][lane] = weights->words[token * WIDTH + i] + weights->token_types[i];
                pass->update[i][lane] = weights->positions[position * WIDTH + i];
            }
        }
        add_and_normalize(states, pass->update, &weights->input_norm);
    }
}

/* Projects the inner states back, into the states that they came from. */
KERNEL_TARGET static void merge(const struct pass *pass, const struct linear *linear,
                                const struct norm *norm, floats *states, size_t blocks) {
    multiply(linear, pass->inner, pass->update, blocks);
    for (size_t block = 0; block < blocks; block++) {
        add_and_normalize(states + block * WIDTH, pass->update + block * WIDTH, norm);
    }
}

KERNEL_TARGET static void run_batch(const struct pass *pass, const struct layer *layer,
                                    floats *states, size_t blocks) {
    multiply(&layer->query, states, pass->inner, blocks);
    for (size_t head = 0; head < WIDTH; head += HEAD_WIDTH) {
        for (size_t block = 0; block < blocks; block++) {
            attend(pass->inner + block * WIDTH + head, pass->keys + head, pass->values + head,
                   pass->count, pass->scores);
        }
    }
    merge(pass, &layer->attention_output, &layer->attention_norm, states, blocks);

    multiply(&layer->widen, states, pass->inner, blocks);
    for (size_t i = 0; i < blocks * INNER_WIDTH; i++) {
        pass->inner[i] = gelu(pass->inner[i]);
    }
    merge(pass, &layer->narrow, &layer->output_norm, states, blocks);
}

KERNEL_TARGET static void run_layer(const struct pass *pass, const struct layer *layer) {
    multiply(&layer->key, pass->states, pass->keys, pass->blocks);
    multiply(&layer->value, pass->states, pass->values, pass->blocks);
    /* Batches of even size: a small last one would wait on memory for its weights. */
    size_t batches = (pass->blocks + BATCH - 1) / BATCH;
    for (size_t batch = 0; batch < batches; batch++) {
        size_t first = pass->blocks * batch / batches;
        size_t end = pass->blocks * (batch + 1) / batches;
        run_batch(pass, layer, pass->states + first * WIDTH, end - first);
    }
}

/* Places the pass's arrays in one allocation, which it returns. */
static void *allocate(struct pass *pass) {
    size_t whole = pass->blocks * WIDTH;
    size_t batch = pass->blocks < BATCH ? pass->blocks : BATCH;
    size_t vectors = 3 * whole + batch * (WIDTH + INNER_WIDTH) + pass->blocks * LANES;
    char *memory = sqlite3_malloc64(vectors * sizeof(floats) + CACHE_LINE);
    if (memory) {
        pass->states = (floats *)(memory + -(uintptr_t)memory % CACHE_LINE);
        pass->keys = pass->states + whole;
        pass->values = pass->keys + whole;
        pass->update = pass->values + whole;
        pass->inner = pass->update + batch * WIDTH;
        pass->scores = pass->inner + batch * INNER_WIDTH;
    }
    return memory;
}

KERNEL_TARGET static bool encode(const struct weights *weights, const struct tokens *tokens,
                                 float sum[WIDTH]) {
    struct pass pass = {.count = tokens->count, .blocks = (tokens->count + LANES - 1) / LANES};
    void *memory = allocate(&pass);
    if (!memory) {
        return false;
    }
    look_up(&pass, weights, tokens);
    for (size_t i = 0; i < LAYERS; i++) {
        run_layer(&pass, &weights->layers[i]);
    }
    memset(sum, 0, WIDTH * sizeof *sum);
    for (size_t token = 0; token < pass.count; token++) {
        for (size_t i = 0; i < WIDTH; i++) {
            sum[i] += pass.states[token / LANES * WIDTH + i][token % LANES];
        }
    }
    sqlite3_free(memory);
    return true;
}
