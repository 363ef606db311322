#include "embed/embedder.h"

#include <math.h>

static int load(struct embedder *embedder, struct error *error) {
    int code = model_file_map(&embedder->weights_file, error);
    if (code == SQLITE_OK) {
        code = weights_read(&embedder->weights, &embedder->weights_file, error);
    }
    if (code == SQLITE_OK) {
        code = model_file_map(&embedder->vocabulary_file, error);
    }
    if (code == SQLITE_OK) {
        code = vocabulary_read(&embedder->vocabulary, &embedder->vocabulary_file, error);
    }
    embedder->is_loaded = code == SQLITE_OK;
    return code;
}

int embedder_open(const char *folder, struct embedder **embedder, struct error *error) {
    *embedder = NULL;
    struct embedder *opened = sqlite3_malloc(sizeof *opened);
    if (!opened) {
        return error_no_memory(error);
    }
    opened->kernel = kernel_best();
    opened->weights_file =
        (struct model_file){.path = sqlite3_mprintf("%s/" EMBED_WEIGHTS_FILE, folder)};
    opened->vocabulary_file =
        (struct model_file){.path = sqlite3_mprintf("%s/" EMBED_VOCABULARY_FILE, folder)};
    bool has_paths = opened->weights_file.path && opened->vocabulary_file.path;
    int code = has_paths ? load(opened, error) : error_no_memory(error);
    if (code == SQLITE_OK) {
        *embedder = opened;
    } else {
        embedder_close(opened);
    }
    return code;
}

void embedder_close(struct embedder *embedder) {
    if (embedder) {
        model_file_free(&embedder->weights_file);
        model_file_free(&embedder->vocabulary_file);
        sqlite3_free(embedder);
    }
}

/* False when the vector has no direction. */
static bool scale_to_unit(float vector[EMBED_DIMENSIONS]) {
    double squares = 0;
    for (int i = 0; i < EMBED_DIMENSIONS; i++) {
        squares += (double)vector[i] * vector[i];
    }
    if (!isnormal(squares)) {
        return false;
    }
    double scale = 1 / sqrt(squares);
    for (int i = 0; i < EMBED_DIMENSIONS; i++) {
        vector[i] = (float)(vector[i] * scale);
    }
    return true;
}

int embed(struct embedder *embedder, struct span text, float vector[EMBED_DIMENSIONS],
          struct error *error) {
    bool is_current = embedder->is_loaded && model_file_is_current(&embedder->weights_file) &&
                      model_file_is_current(&embedder->vocabulary_file);
    int code = is_current ? SQLITE_OK : load(embedder, error);
    if (code != SQLITE_OK) {
        return code;
    }
    struct tokens tokens;
    tokenize(&embedder->vocabulary, text, &tokens);
    if (!embedder->kernel->encode(&embedder->weights, &tokens, vector)) {
        return error_no_memory(error);
    }
    /* The sum over the tokens points the same way as their mean. */
    if (!scale_to_unit(vector)) {
        return model_file_damaged(&embedder->weights_file, error,
                                  "its weights give no usable vector");
    }
    return SQLITE_OK;
}
