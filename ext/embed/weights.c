/* A safetensors file is the size of a header in 8 little-endian bytes, the header, and the data.
 * The header is a JSON object that gives each tensor's type, shape and offsets in the data. */
#include "embed/weights.h"

#include "base/json.h"
#include "embed/vocabulary.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The model's numbers are little-endian, and are used where they lie."
#endif

enum { LARGEST_HEADER = 1 << 20, POSITIONS = 512, TOKEN_TYPES = 2 };

/* The first failure is remembered in `code`, and later reads give NULL. */
struct reader {
    const struct model_file *file;
    struct json *header;
    struct span data;
    char scope[32]; /* the start of the names being read */
    int code;
    struct error *error;
};

static int read_header(struct reader *reader, struct arena *arena) {
    const struct model_file *file = reader->file;
    uint64_t size = 0;
    struct span rest = span_from(file->bytes, sizeof size);
    memcpy(&size, file->bytes.data, file->bytes.size - rest.size);
    if (size > LARGEST_HEADER) {
        return model_file_damaged(file, reader->error, "it is not a safetensors file");
    }
    if (size > rest.size) {
        return model_file_damaged(file, reader->error, "it is cut short");
    }
    reader->data = span_from(rest, size);
    int code = json_parse(arena, span_head(rest, size), &reader->header, reader->error);
    if (code == SQLITE_OK || code == SQLITE_NOMEM) {
        return code;
    }
    return model_file_damaged(file, reader->error, "its header is not JSON");
}

/* The array's item as a count, or SIZE_MAX. */
static size_t count_at(const struct json *array, int index) {
    const struct json *item = json_items(array);
    for (; item && index > 0; index--) {
        item = item->next;
    }
    int value = json_int(item, -1);
    return value < 0 ? SIZE_MAX : (size_t)value;
}

/* With no `columns`, a tensor of one dimension is wanted. */
static bool has_shape(const struct json *tensor, size_t rows, size_t columns) {
    const struct json *shape = json_member(tensor, "shape");
    return json_count(shape) == (columns ? 2 : 1) && count_at(shape, 0) == rows &&
           (!columns || count_at(shape, 1) == columns);
}

/* Returns what is wrong with the tensor, or NULL after setting `*values`. */
static const char *locate(const struct json *tensor, struct span data, size_t rows, size_t columns,
                          const float **values) {
    if (!tensor) {
        return "is missing";
    }
    if (!span_is(span_of(json_text(json_member(tensor, "dtype"))), "F32")) {
        return "is not float32";
    }
    if (!has_shape(tensor, rows, columns)) {
        return "has the wrong shape";
    }
    const struct json *offsets = json_member(tensor, "data_offsets");
    size_t start = count_at(offsets, 0);
    size_t end = count_at(offsets, 1);
    if (start > end || end - start != rows * (columns ? columns : 1) * sizeof(float)) {
        return "has wrong offsets";
    }
    if (end > data.size) {
        return "lies past the end of the file";
    }
    const void *place = data.data + start;
    if ((uintptr_t)place % _Alignof(float) != 0) {
        return "is not aligned";
    }
    *values = place;
    return NULL;
}

static const float *read_tensor(struct reader *reader, const char *module, const char *part,
                                size_t rows, size_t columns) {
    const float *values = NULL;
    if (reader->code == SQLITE_OK) {
        char name[96];
        sqlite3_snprintf(sizeof name, name, "%s.%s.%s", reader->scope, module, part);
        const struct json *tensor = json_member(reader->header, name);
        const char *fault = locate(tensor, reader->data, rows, columns, &values);
        if (fault) {
            reader->code = model_file_damaged(reader->file, reader->error, "%s %s", name, fault);
        }
    }
    return values;
}

static struct linear read_linear(struct reader *reader, const char *module, size_t outputs,
                                 size_t inputs) {
    const float *weight = read_tensor(reader, module, "weight", outputs, inputs);
    const float *bias = read_tensor(reader, module, "bias", outputs, 0);
    return (struct linear){weight, bias, outputs, inputs};
}

static struct norm read_norm(struct reader *reader, const char *module) {
    const float *weight = read_tensor(reader, module, "weight", WIDTH, 0);
    const float *bias = read_tensor(reader, module, "bias", WIDTH, 0);
    return (struct norm){weight, bias};
}

static void read_layer(struct reader *reader, int index, struct layer *layer) {
    sqlite3_snprintf(sizeof reader->scope, reader->scope, "encoder.layer.%d", index);
    layer->query = read_linear(reader, "attention.self.query", WIDTH, WIDTH);
    layer->key = read_linear(reader, "attention.self.key", WIDTH, WIDTH);
    layer->value = read_linear(reader, "attention.self.value", WIDTH, WIDTH);
    layer->attention_output = read_linear(reader, "attention.output.dense", WIDTH, WIDTH);
    layer->attention_norm = read_norm(reader, "attention.output.LayerNorm");
    layer->widen = read_linear(reader, "intermediate.dense", INNER_WIDTH, WIDTH);
    layer->narrow = read_linear(reader, "output.dense", WIDTH, INNER_WIDTH);
    layer->output_norm = read_norm(reader, "output.LayerNorm");
}

int weights_read(struct weights *weights, const struct model_file *file, struct error *error) {
    struct arena arena = {0};
    struct reader reader = {.file = file, .scope = "embeddings", .error = error};
    reader.code = read_header(&reader, &arena);
    weights->words = read_tensor(&reader, "word_embeddings", "weight", VOCABULARY_SIZE, WIDTH);
    weights->positions = read_tensor(&reader, "position_embeddings", "weight", POSITIONS, WIDTH);
    weights->token_types =
        read_tensor(&reader, "token_type_embeddings", "weight", TOKEN_TYPES, WIDTH);
    weights->input_norm = read_norm(&reader, "LayerNorm");
    for (int i = 0; i < LAYERS; i++) {
        read_layer(&reader, i, &weights->layers[i]);
    }
    arena_free(&arena);
    return reader.code;
}
