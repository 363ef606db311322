/* The values that a table function gave, kept until its cursor moves on. */
#pragma once

#include "base/arena.h"
#include "base/sqlite.h"

struct sql_cell {
    int type;
    union {
        int64_t integer;
        double real;
        struct span bytes;
    };
};

struct sql_rows {
    struct arena arena;
    struct sql_cell *cells;
    size_t count;
};

void sql_cell_give(const struct sql_cell *cell, sqlite3_context *context);
