/* A table of text that fits the terminal. Through a pipe, each row is one line and nothing is cut.
 * Starts as {.columns = ..., .column_count = ...}. */
#pragma once

#include "base/arena.h"
#include "console/screen.h"

struct grid_column {
    const char *heading;
    bool is_number;   /* aligned to the right */
    bool may_wrap;    /* gives way when the terminal is narrow */
    bool is_optional; /* left out, the last first, when that is not enough */
};

struct grid {
    const struct grid_column *columns;
    size_t column_count;
    size_t most_lines; /* of a wrapped cell; 0 for no limit */

    struct arena arena;
    struct grid_cell *cells;
    size_t cell_count;
};

/* Fills the next cell, row by row. */
void grid_add(struct grid *grid, enum style style, struct span text);
PRINTF_LIKE(3, 4) void grid_printf(struct grid *grid, enum style style, const char *format, ...);

/* Adds the rows to the screen and empties the grid. Where the columns cannot fit, each row becomes
 * a list of fields. */
void grid_show(struct grid *grid, struct screen *screen);
