/* Edits someone else's JSON file in place, so that every byte outside the edit stays.
 *
 * Removing what was added restores the text, with no record kept elsewhere. The layout tells which
 * emptied containers were ours: in one that we made, the first entry starts a new line, and in one
 * that we found empty, it follows the bracket directly.
 *
 * An edit reads the text again, which outdates every value taken from the tree. The first failure
 * is remembered, and later edits do nothing. */
#pragma once

#include "base/json.h"

/* Each allows all that the one before does. */
enum json_dialect { JSON_STRICT_DIALECT, JSON_WITH_COMMENTS, JSON_WITH_TRAILING_COMMAS };

struct json_file {
    const char *path; /* for messages */
    struct buffer *text;
    enum json_dialect dialect;
    const struct json *root; /* an object; NULL when the text holds no value, or after a failure */
    int code;
    struct error *error;

    /* Copies of the text with the same offsets. */
    const char *bare;   /* spaces for comments */
    const char *strict; /* and for trailing commas; the tree points into it */
    struct arena arena;
};

void json_file_open(struct json_file *file, const char *path, struct buffer *text,
                    enum json_dialect dialect, struct error *error);

/* Adds an entry to the end of a container. `key` is NULL for an array, and `value` is JSON text.
 * With no container, `value` becomes the whole document. */
void json_file_add(struct json_file *file, const struct json *container, const char *key,
                   struct span value);
void json_file_set_string(struct json_file *file, const struct json *value, const char *text);

/* Removes the last value of `chain`, which runs down from the root, and with it each container
 * that holds nothing else and is laid out as ours. An emptied document leaves no text. */
void json_file_remove(struct json_file *file, const struct json *const *chain, size_t length);

/* Fails, naming the value's line. */
void json_file_refuse(struct json_file *file, const struct json *value, const char *reason);

/* Returns the first failure. */
int json_file_close(struct json_file *file);

/* Replaces `size` bytes at `offset`. */
void text_splice(struct buffer *text, size_t offset, size_t size, struct span replacement);

/* The line ending that the text uses. */
const char *text_newline(struct span text);
