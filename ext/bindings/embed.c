/* SQL functions for sentence vectors. A vector is a BLOB of float32 values. */
#include "embed/cosine.h"
#include "session/binding.h"

#include <math.h>

/* reflect_embed(text) */
static int embed_text(struct sql_call *call) {
    struct embedder *embedder = NULL;
    float vector[EMBED_DIMENSIONS];
    int code = session_embedder(call->session, &embedder, &call->error);
    if (code == SQLITE_OK) {
        code = embed(embedder, sql_text(call, 0), vector, &call->error);
    }
    if (code != SQLITE_OK) {
        return code;
    }
    return sql_give_blob(call, (struct span){(const char *)vector, sizeof vector});
}

static int read_vector(struct sql_call *call, int index, struct span *vector) {
    sqlite3_value *value = call->arguments[index];
    if (sqlite3_value_type(value) != SQLITE_BLOB) {
        return error_set(&call->error, SQLITE_ERROR,
                         "reflect_cosine: argument %d is not a BLOB; reflect_embed(text) makes one",
                         index + 1);
    }
    int size = sqlite3_value_bytes(value);
    if (size == 0 || size % sizeof(float) != 0) {
        return error_set(&call->error, SQLITE_ERROR,
                         "reflect_cosine: argument %d has %d bytes, so it is no float32 vector",
                         index + 1, size);
    }
    *vector = (struct span){sqlite3_value_blob(value), (size_t)size};
    return vector->data ? SQLITE_OK : error_no_memory(&call->error);
}

/* reflect_cosine(a, b) */
static int cosine(struct sql_call *call) {
    struct span a = {0};
    struct span b = {0};
    int code = read_vector(call, 0, &a);
    if (code == SQLITE_OK) {
        code = read_vector(call, 1, &b);
    }
    if (code != SQLITE_OK) {
        return code;
    }
    if (a.size != b.size) {
        return error_set(&call->error, SQLITE_ERROR,
                         "reflect_cosine: the vectors have %d and %d values",
                         (int)(a.size / sizeof(float)), (int)(b.size / sizeof(float)));
    }
    double result = cosine_of_floats(a.data, b.data, a.size / sizeof(float));
    if (isnan(result)) {
        return error_set(
            &call->error, SQLITE_ERROR,
            "reflect_cosine: a vector is all zeros, or has a value that is not finite");
    }
    return sql_give_real(call, result);
}

static const struct sql_function functions[] = {
    {"reflect_embed", 1, 1, 0, embed_text}, /* not innocuous: it reads the model's files */
    {"reflect_cosine", 2, 2, SQL_PURE, cosine},
    {0},
};

const struct bindings embed_bindings = {.functions = functions};
