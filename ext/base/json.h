/* Strict JSON, read into a tree and written as text. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

enum { JSON_MAX_DEPTH = 200 };

enum json_type { JSON_NULL, JSON_BOOLEAN, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

struct json {
    enum json_type type;
    const char *key;    /* when this is a member of an object */
    struct span source; /* the value as written, pointing into the parsed text */
    struct span string; /* decoded, valid UTF-8 without NULs, and terminated */
    double number;      /* 1 or 0 for a boolean */
    struct json *first; /* the first item or member */
    struct json *next;
};

/* The tree lives in the arena and points into `text`. A leading byte order mark is skipped. */
int json_parse(struct arena *arena, struct span text, struct json **root, struct error *error);

/* These accept NULL and values of any type, so that calls can be chained. Of two equal keys the
 * last wins. */
struct json *json_member(const struct json *object, const char *key);
struct json *json_items(const struct json *array); /* the first item, or NULL */
size_t json_count(const struct json *container);
bool json_has_type(const struct json *value, enum json_type type);
const char *json_text(const struct json *value); /* NULL unless a string */
bool json_is_true(const struct json *value);
int json_int(const struct json *value, int fallback); /* the fallback unless a whole number */

/* Appends a quoted string with bad bytes replaced, or null for absent text. */
void json_add_string(struct buffer *out, struct span text);

/* Appends `"key":`, after a comma unless an object was just opened. */
void json_add_key(struct buffer *out, const char *key);

/* Appends a key and a string, or null for NULL. */
void json_add_member(struct buffer *out, const char *key, const char *text);

/* Appends a key and a line or column, or null for 0, which means unknown. */
void json_add_position(struct buffer *out, const char *key, int position);

/* Appends a comma unless an array or object was just opened. */
void json_add_comma(struct buffer *out);

/* Appends a tree with no white space. */
void json_add_value(struct buffer *out, const struct json *value);
