#include "console/results.h"

#include "console/grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Output is held back only so far, to keep memory bounded. Each page of a table has a heading. */
enum { PAGE_ROWS = 10000, PAGE_BYTES = 8 * 1024 * 1024, JSON_BYTES = 64 * 1024 };

static void add_hex(struct buffer *out, sqlite3_stmt *row, int column) {
    const unsigned char *bytes = sqlite3_column_blob(row, column);
    for (int i = 0; i < sqlite3_column_bytes(row, column); i++) {
        buffer_add_char(out, "0123456789abcdef"[bytes[i] >> 4]);
        buffer_add_char(out, "0123456789abcdef"[bytes[i] & 15]);
    }
}

/* With enough digits to read back as the same number. JSON has no word for infinity. */
static void add_real(struct buffer *out, double value) {
    if (isinf(value)) {
        buffer_add_text(out, value > 0 ? "9e999" : "-9e999");
        return;
    }
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value) {
        (void)snprintf(text, sizeof text, "%.17g", value);
    }
    buffer_printf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void add_json_cell(struct buffer *out, sqlite3_stmt *row, int column) {
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
        buffer_add(out, statement_text(row, column));
        break;
    case SQLITE_FLOAT:
        add_real(out, sqlite3_column_double(row, column));
        break;
    case SQLITE_BLOB:
        buffer_add_char(out, '"');
        add_hex(out, row, column);
        buffer_add_char(out, '"');
        break;
    default:
        json_add_string(out, statement_text(row, column));
    }
}

static bool can_go_on(const struct command_context *command) {
    return command_is_ok(command) && !ferror(stdout);
}

static int print_json(struct command_context *command, sqlite3_stmt *statement, int code) {
    struct buffer *out = &command->screen.out;
    struct buffer object = {0};
    buffer_add_char(out, '[');
    for (bool is_first = true; code == SQLITE_ROW && can_go_on(command); is_first = false) {
        buffer_truncate(&object, 0);
        buffer_add_text(&object, is_first ? "{" : ",{");
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            json_add_key(&object, sqlite3_column_name(statement, i));
            add_json_cell(&object, statement, i);
        }
        buffer_add_char(&object, '}');
        add_inert_json(out, buffer_span(&object), "");
        out->failed |= object.failed;
        if (out->size >= JSON_BYTES || out->failed) {
            command_flush(command);
        }
        code = sqlite3_step(statement);
    }
    if (code == SQLITE_DONE) { /* an array cut short by an error must not look whole */
        buffer_add_text(out, "]\n");
    }
    buffer_free(&object);
    return code;
}

/* Returns the cell's size. */
static size_t add_cell(struct grid *grid, struct grid_column *column, sqlite3_stmt *row, int i) {
    int type = sqlite3_column_type(row, i);
    column->is_number &= type != SQLITE_TEXT && type != SQLITE_BLOB;
    if (type == SQLITE_NULL) {
        grid_add(grid, STYLE_DIM, span_of("NULL"));
    } else if (type == SQLITE_BLOB) {
        struct buffer hex = {0};
        buffer_add_text(&hex, "x'");
        add_hex(&hex, row, i);
        buffer_add_char(&hex, '\'');
        grid_add(grid, STYLE_DIM, arena_take(&grid->arena, &hex));
    } else {
        grid_add(grid, STYLE_PLAIN, statement_text(row, i));
    }
    return (size_t)sqlite3_column_bytes(row, i) + sizeof(struct span);
}

static int print_page(struct command_context *command, sqlite3_stmt *statement, int code) {
    int count = sqlite3_column_count(statement);
    struct grid grid = {.column_count = (size_t)count};
    struct grid_column *columns = arena_alloc(&grid.arena, grid.column_count * sizeof *columns);
    if (!columns) {
        return SQLITE_NOMEM;
    }
    grid.columns = columns;
    for (int i = 0; i < count; i++) {
        struct buffer heading = {0};
        screen_clean(&heading, span_of(sqlite3_column_name(statement, i)), true);
        columns[i] = (struct grid_column){arena_take(&grid.arena, &heading).data, .is_number = true,
                                          .may_wrap = true};
    }
    for (size_t rows = 0, bytes = 0; code == SQLITE_ROW && rows < PAGE_ROWS && bytes < PAGE_BYTES;
         rows++) {
        for (int i = 0; i < count; i++) {
            bytes += add_cell(&grid, &columns[i], statement, i);
        }
        code = sqlite3_step(statement);
    }
    grid_show(&grid, &command->screen);
    command_flush(command);
    return code;
}

int results_print(struct command_context *command, sqlite3_stmt *statement) {
    int code = sqlite3_step(statement);
    if (!sqlite3_column_count(statement) || (code != SQLITE_ROW && code != SQLITE_DONE)) {
        while (code == SQLITE_ROW) {
            code = sqlite3_step(statement);
        }
        return code;
    }
    if (command_wants_json(command)) {
        return print_json(command, statement, code);
    }
    do {
        code = print_page(command, statement, code);
    } while (code == SQLITE_ROW && can_go_on(command));
    return code;
}
