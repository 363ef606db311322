/* What the parts of the TOML reader share. A function that gives false or NULL has either set
 * `fault` or run out of memory. */
#pragma once

#include "base/buffer.h"
#include "config/toml.h"

struct toml_reader {
    struct arena *arena;
    struct span rest;
    int line;
    struct buffer scratch; /* the string or number being decoded */
    const char *fault;
    struct span fault_key; /* the key that the fault is about, if any */
};

static inline bool toml_fail(struct toml_reader *reader, const char *fault) {
    reader->fault = fault;
    return false;
}

/* The next byte, or NUL at the end. */
static inline char toml_peek(const struct toml_reader *reader) {
    return (char)(reader->rest.size ? reader->rest.data[0] : '\0');
}

static inline void toml_skip_blanks(struct toml_reader *reader) {
    while (span_take(&reader->rest, " ") || span_take(&reader->rest, "\t")) {
    }
}

static inline bool toml_take_newline(struct toml_reader *reader) {
    bool found = span_take(&reader->rest, "\n") || span_take(&reader->rest, "\r\n");
    reader->line += found;
    return found;
}

/* toml_text.c */
bool toml_skip_comment(struct toml_reader *reader);
bool toml_read_key_part(struct toml_reader *reader, struct span *key);
bool toml_read_string(struct toml_reader *reader, struct span *string);

/* toml_scalar.c: a boolean, a number, a date or a time. */
bool toml_read_scalar(struct toml_reader *reader, struct toml *value);
