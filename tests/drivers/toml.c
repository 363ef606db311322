/* Prints each TOML document as a line of JSON, or its fault as a JSON string. A value that is not
 * a container is printed as {"TYPE": text}, and a table as {"table": [[key, value], ...]}. Keys and
 * strings are in hexadecimal, since they may hold NULs.
 *
 * Documents come on stdin, each as its size in bytes, a colon and the bytes. */
#include "config/toml.h"
#include "base/json.h"

#include <inttypes.h>
#include <stdio.h>

static void print_hex(struct span text) {
    putchar('"');
    for (size_t i = 0; i < text.size; i++) {
        printf("%02x", (unsigned char)text.data[i]);
    }
    putchar('"');
}

static void print_value(const struct toml *value);

static void print_children(const struct toml *parent) {
    putchar('[');
    for (const struct toml *child = parent->first; child; child = child->next) {
        putchar('[');
        print_hex(child->key);
        putchar(',');
        print_value(child);
        printf("]%s", child->next ? "," : "");
    }
    putchar(']');
}

static void print_value(const struct toml *value) {
    static const char *const names[] = {"string",   "integer", "float", "boolean",
                                        "datetime", "array",   "table"};
    printf("{\"%s\":", names[value->type]);
    if (value->type == TOML_STRING) {
        print_hex(value->string);
    } else if (value->type == TOML_FLOAT) {
        printf("\"%a\"", value->real);
    } else if (value->type == TOML_DATETIME) {
        printf("\"%.*s\"", SPAN_FORMAT(value->source));
    } else if (value->type == TOML_ARRAY || value->type == TOML_TABLE) {
        print_children(value);
    } else {
        printf("%" PRId64, value->integer);
    }
    putchar('}');
}

static void print_document(struct span text) {
    struct arena arena = {0};
    struct buffer message = {0};
    struct toml *root = NULL;
    struct error error;
    if (toml_parse(&arena, text, "doc", &root, &error) == SQLITE_OK) {
        print_value(root);
    } else {
        json_add_string(&message, span_of(error.message));
    }
    puts(buffer_text(&message));
    buffer_free(&message);
    arena_free(&arena);
}

int main(void) {
    struct buffer input = {0};
    for (int c = getchar(); c != EOF; c = getchar()) {
        buffer_add_char(&input, (char)c);
    }
    struct span rest = buffer_span(&input);
    for (int size = 0; span_take_int(&rest, &size) && span_take(&rest, ":");) {
        print_document(span_head(rest, (size_t)size));
        rest = span_from(rest, (size_t)size);
    }
    buffer_free(&input);
    return 0;
}
