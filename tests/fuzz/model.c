/* Reads the input as a model's weights, as its vocabulary, and as text to tokenize. */
#include "embed/tokenize.h"
#include "embed/weights.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct vocabulary vocabulary;
    char path[] = "input";
    struct model_file file = {.path = path, .bytes = {(const char *)data, size}};
    struct error error;
    struct weights weights;
    weights_read(&weights, &file, &error);

    /* It is refused, but the pieces read until then can be found. */
    vocabulary_read(&vocabulary, &file, &error);
    struct tokens tokens;
    tokenize(&vocabulary, file.bytes, &tokens);
    if (tokens.count > MAX_TOKENS || tokens.ids[tokens.count - 1] != TOKEN_END) {
        abort();
    }
    return 0;
}
