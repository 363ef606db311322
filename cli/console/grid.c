#include "console/grid.h"

#include "console/columns.h"

#include <stdarg.h>
#include <stdio.h>

/* Without a terminal's limit, one long cell must not pad all the other rows. */
enum { GAP = 2, LEAST_WRAPPED = 28, MOST_PADDING = 100 };

struct grid_cell {
    struct span text;
    enum style style;
};

void grid_add(struct grid *grid, enum style style, struct span text) {
    struct buffer clean = {0};
    screen_clean(&clean, text, true);
    struct grid_cell cell = {span_trim_end(arena_take(&grid->arena, &clean)), style};
    struct grid_cell *cells =
        arena_extend(&grid->arena, grid->cells, grid->cell_count, sizeof cell);
    if (cells) {
        cells[grid->cell_count++] = cell;
        grid->cells = cells;
    }
}

void grid_printf(struct grid *grid, enum style style, const char *format, ...) {
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    grid_add(grid, style, span_of(text));
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* A column with nothing in it keeps the width 0, and so is left out, if it is optional. */
static void measure(const struct grid *grid, size_t *widths) {
    for (size_t i = 0; i < grid->cell_count; i++) {
        size_t *width = &widths[i % grid->column_count];
        size_t needed = columns_of(grid->cells[i].text);
        *width = needed > *width ? needed : *width;
    }
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t needed = columns_of(span_of(grid->columns[i].heading));
        if (needed > widths[i] && (widths[i] || !grid->columns[i].is_optional)) {
            widths[i] = needed;
        }
    }
}

static size_t capped_width(const struct grid *grid, const size_t *widths, size_t i, size_t cap) {
    return grid->columns[i].may_wrap ? smaller(widths[i], cap) : widths[i];
}

static bool fits(const struct grid *grid, const size_t *widths, size_t cap, size_t room) {
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        total += widths[i] ? capped_width(grid, widths, i, cap) + GAP : 0;
    }
    return total <= room + GAP;
}

static bool squeeze(const struct grid *grid, size_t *widths, size_t room) {
    for (size_t i = grid->column_count; i-- > 0 && !fits(grid, widths, LEAST_WRAPPED, room);) {
        widths[i] = grid->columns[i].is_optional ? 0 : widths[i];
    }
    if (!fits(grid, widths, LEAST_WRAPPED, room)) {
        return false;
    }
    size_t cap = LEAST_WRAPPED;
    while (cap < room && fits(grid, widths, cap + 1, room)) {
        cap++;
    }
    for (size_t i = 0; i < grid->column_count; i++) {
        widths[i] = capped_width(grid, widths, i, cap);
    }
    return true;
}

/* Shows what fits of the cell on one line, and leaves the rest in it. */
static void show_part(struct screen *screen, struct grid_cell *cell, size_t width, bool is_number,
                      bool is_last_line) {
    size_t room = screen->width == NO_WIDTH_LIMIT ? NO_WIDTH_LIMIT : width;
    struct span whole = cell->text;
    struct span part = columns_take_line(&cell->text, room);
    bool is_cut = is_last_line && cell->text.size;
    if (is_cut) {
        part = span_trim_end(columns_prefix(whole, room - 1));
        cell->text.size = 0;
    }
    if (is_number) {
        screen_move_to(screen, screen->column + width - smaller(width, columns_of(part)));
    }
    screen_add(screen, cell->style, part);
    screen_add(screen, cell->style, span_of(is_cut ? "…" : ""));
}

static void show_row(const struct grid *grid, struct screen *screen, const size_t *widths,
                     struct grid_cell *row) {
    bool has_more = true;
    for (size_t line = 1; has_more; line++) {
        has_more = false;
        size_t start = 0;
        for (size_t i = 0; i < grid->column_count; i++) {
            if (widths[i]) {
                screen_move_to(screen, start);
                show_part(screen, &row[i], widths[i], grid->columns[i].is_number,
                          line == grid->most_lines);
                has_more |= row[i].text.size > 0;
                start = (screen->column > start + widths[i] ? screen->column : start + widths[i]);
                start += GAP;
            }
        }
        screen_end_line(screen);
    }
}

static void show_as_fields(const struct grid *grid, struct screen *screen) {
    size_t margin = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t needed = columns_of(span_of(grid->columns[i].heading)) + GAP;
        margin = needed > margin ? needed : margin;
    }
    for (size_t first = 0; first < grid->cell_count; first += grid->column_count) {
        if (first) {
            screen_end_line(screen);
        }
        for (size_t i = 0; i < grid->column_count; i++) {
            const struct grid_cell *cell = &grid->cells[first + i];
            screen_field(screen, margin, grid->columns[i].heading, cell->style, cell->text);
        }
    }
}

static void show_all(struct grid *grid, struct screen *screen, size_t *widths,
                     struct grid_cell *headings) {
    measure(grid, widths);
    if (screen->width != NO_WIDTH_LIMIT && !squeeze(grid, widths, screen->width)) {
        show_as_fields(grid, screen);
        return;
    }
    for (size_t i = 0; i < grid->column_count; i++) {
        widths[i] = screen->width == NO_WIDTH_LIMIT ? smaller(widths[i], MOST_PADDING) : widths[i];
        headings[i] = (struct grid_cell){span_of(grid->columns[i].heading), STYLE_BOLD};
    }
    show_row(grid, screen, widths, headings);
    for (size_t i = 0; i < grid->cell_count; i += grid->column_count) {
        show_row(grid, screen, widths, &grid->cells[i]);
    }
}

void grid_show(struct grid *grid, struct screen *screen) {
    size_t *widths = arena_alloc(&grid->arena, grid->column_count * sizeof *widths);
    struct grid_cell *headings = arena_alloc(&grid->arena, grid->column_count * sizeof *headings);
    if (grid->arena.failed) {
        screen->out.failed = true;
    } else {
        show_all(grid, screen, widths, headings);
    }
    arena_free(&grid->arena);
    grid->cells = NULL;
    grid->cell_count = 0;
}
