/* Shows what SQL cannot: a text's tokens, and the work of each kernel.
 *
 *   embed FOLDER kernels                         the usable kernels, the chosen one first
 *   embed FOLDER tokens                          a line of tokens for each text
 *   embed FOLDER vectors KERNEL                  a line of 384 numbers for each text
 *   embed FOLDER multiply TOKENS ROUNDS          CPU seconds for the matrix products of one pass
 *
 * Texts come on stdin, each as its size in bytes, a colon and the bytes. */
#include "embed/embedder.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool take_text(struct span *input, struct span *text) {
    int size = 0;
    if (!span_take_int(input, &size) || !span_take(input, ":")) {
        return false;
    }
    *text = span_head(*input, size);
    *input = span_from(*input, size);
    return true;
}

static void print_kernels(void) {
    for (const struct kernel *const *kernel = kernels; *kernel; kernel++) {
        if ((*kernel)->is_usable()) {
            puts((*kernel)->name);
        }
    }
}

static void print_tokens(const struct embedder *embedder, struct span input) {
    for (struct span text; take_text(&input, &text); putchar('\n')) {
        struct tokens tokens;
        tokenize(&embedder->vocabulary, text, &tokens);
        for (int i = 0; i < tokens.count; i++) {
            printf("%d ", tokens.ids[i]);
        }
    }
}

static int print_vectors(struct embedder *embedder, const char *name, struct span input,
                         struct error *error) {
    const struct kernel *const *kernel = kernels;
    while (*kernel && strcmp((*kernel)->name, name) != 0) {
        kernel++;
    }
    if (!*kernel) {
        return error_set(error, SQLITE_ERROR, "no kernel is called %s", name);
    }
    embedder->kernel = *kernel;
    for (struct span text; take_text(&input, &text); putchar('\n')) {
        float vector[EMBED_DIMENSIONS];
        int code = embed(embedder, text, vector, error);
        if (code != SQLITE_OK) {
            return code;
        }
        for (int i = 0; i < EMBED_DIMENSIONS; i++) {
            printf("%.9g ", vector[i]);
        }
    }
    return SQLITE_OK;
}

static void print_multiply_times(const struct embedder *embedder, size_t tokens, long rounds) {
    _Alignas(64) static float in[MAX_TOKENS * INNER_WIDTH];
    _Alignas(64) static float out[MAX_TOKENS * INNER_WIDTH];
    for (size_t i = 0; i < COUNT_OF(in); i++) {
        in[i] = 1;
    }
    for (long round = 0; round < rounds; round++) {
        clock_t start = clock();
        for (int i = 0; i < LAYERS; i++) {
            const struct layer *layer = &embedder->weights.layers[i];
            const struct linear *products[] = {&layer->query, &layer->key,
                                               &layer->value, &layer->attention_output,
                                               &layer->widen, &layer->narrow};
            for (size_t j = 0; j < COUNT_OF(products); j++) {
                embedder->kernel->multiply(products[j], in, out, tokens);
            }
        }
        printf("%.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    }
}

static int run(struct embedder *embedder, int count, char **words, struct span input,
               struct error *error) {
    if (count == 1 && strcmp(words[0], "kernels") == 0) {
        print_kernels();
    } else if (count == 1 && strcmp(words[0], "tokens") == 0) {
        print_tokens(embedder, input);
    } else if (count == 2 && strcmp(words[0], "vectors") == 0) {
        return print_vectors(embedder, words[1], input, error);
    } else if (count == 3 && strcmp(words[0], "multiply") == 0) {
        size_t tokens = strtoul(words[1], NULL, 10);
        if (tokens > MAX_TOKENS || tokens % 8 != 0) {
            return error_set(error, SQLITE_ERROR, "TOKENS must be a multiple of 8 in the window");
        }
        print_multiply_times(embedder, tokens, strtol(words[2], NULL, 10));
    } else {
        return error_set(error, SQLITE_ERROR, "unknown request");
    }
    return SQLITE_OK;
}

int main(int count, char **words) {
    struct buffer input = {0};
    char chunk[BUFSIZ];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stdin)) > 0;) {
        buffer_add(&input, (struct span){chunk, size});
    }
    struct error error;
    struct embedder *embedder = NULL;
    int code = input.failed ? error_no_memory(&error)
                            : embedder_open(count > 1 ? words[1] : ".", &embedder, &error);
    if (embedder) {
        code = run(embedder, count - 2, words + 2, buffer_span(&input), &error);
    }
    if (code != SQLITE_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    embedder_close(embedder);
    buffer_free(&input);
    return code != SQLITE_OK;
}
