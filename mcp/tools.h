/* The tools, each described once for listing, checking and running. A tool's work is the file
 * sql/tools/NAME.sql, whose parameters are its arguments. */
#pragma once

#include "base/json.h"
#include "host/workspace.h"

enum { MAX_PARAMETERS = 14 };

enum parameter_type {
    TYPE_STRING,
    TYPE_INTEGER,
    TYPE_COUNT, /* an integer that is not negative */
    TYPE_BOOLEAN,
    TYPE_STRINGS,
    TYPE_OBJECTS,
};

struct parameter {
    const char *name;
    enum parameter_type type;
    bool is_required;
    const char *description;
    const char *choices; /* NULL, or the allowed strings with | between them */
};

enum effect { EFFECT_READS, EFFECT_ADDS, EFFECT_DELETES, EFFECT_RUNS_COMMANDS };

struct tool {
    const char *name;
    const char *description;
    enum effect effect;
    enum access access;
    const char *afterwards; /* NULL, or a script to run once the reply is sent, with :result */
    struct parameter parameters[MAX_PARAMETERS];
};

extern const char server_instructions[];

/* NULL for an unknown name. */
const struct tool *tool_named(const char *name);

/* Appends the array for tools/list. */
void tools_add_json(struct buffer *out);
