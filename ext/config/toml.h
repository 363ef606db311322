/* TOML 1.0, read into a tree that remembers where each part was written. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { TOML_MAX_SIZE = 1024 * 1024, TOML_MAX_DEPTH = 100 };

enum toml_type {
    TOML_STRING,
    TOML_INTEGER,
    TOML_FLOAT,
    TOML_BOOLEAN,
    TOML_DATETIME, /* also a date or a time alone; its value is `source` */
    TOML_ARRAY,
    TOML_TABLE,
};

/* How a table or an array came to be, which decides what may still be added to it. */
enum toml_origin {
    TOML_WRITTEN_WHOLE, /* after an equals sign */
    TOML_IMPLIED,       /* a in [a.b] */
    TOML_FROM_HEADER,   /* b in [a.b] or [[a.b]] */
    TOML_FROM_DOTS,     /* a in a.b = 1 */
};

struct toml {
    enum toml_type type;
    enum toml_origin origin;
    int line;
    int depth;
    struct span key;       /* decoded and terminated, but may hold NULs; absent in an array */
    struct span source;    /* a value as written, pointing into the parsed text */
    struct span statement; /* the whole lines of its header or pair, when it has its own */
    union {
        struct span string; /* like `key` */
        int64_t integer;    /* 1 or 0 for a boolean */
        double real;
    };
    struct toml *first; /* the items or members, in the order written */
    struct toml *last;
    struct toml *next;

    /* A table's members also form a tree, branching on the bits of their key's hash. */
    struct toml *branches[2];
};

/* Takes UTF-8, with or without a byte order mark. The tree lives in the arena and points into
 * `text`. A message starts with "`file_name`:LINE: ". */
int toml_parse(struct arena *arena, struct span text, const char *file_name, struct toml **root,
               struct error *error);

/* Accepts NULL and values of any type, so that calls can be chained. */
struct toml *toml_member(const struct toml *table, const char *key);

/* How many items or members it has. */
size_t toml_count(const struct toml *container);
