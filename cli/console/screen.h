/* Standard output for people. Text is cleaned on its way in, so the only escape codes that leave
 * are the colours made here. Only a terminal gets colour and wrapped lines. */
#pragma once

#include "base/buffer.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_NAME,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
};

#define NO_WIDTH_LIMIT (SIZE_MAX / 2)

struct screen {
    struct buffer out;
    size_t width;
    size_t column;
    size_t blanks; /* owed before the next text, so that no line ends in blanks */
    bool has_colour;
};

/* Whether the descriptor is a terminal that understands escape codes. */
bool is_capable_terminal(int descriptor);

void screen_open(struct screen *screen);

/* Prints what was added. False when memory ran out. */
bool screen_flush(struct screen *screen);

/* Appends the text without escape codes or tabs and, if asked, as one line. */
void screen_clean(struct buffer *out, struct span text, bool joins_lines);

/* Adds to the current line, however long that gets. */
void screen_add(struct screen *screen, enum style style, struct span text);

/* Adds blanks up to this column, if it is not passed yet. */
void screen_move_to(struct screen *screen, size_t column);
void screen_end_line(struct screen *screen);

/* Adds whole lines, wrapped, and each starting in the current column. */
void screen_paragraph(struct screen *screen, enum style style, struct span text);
PRINTF_LIKE(3, 4) void screen_say(struct screen *screen, enum style style, const char *format, ...);

/* A label in the margin and a paragraph beside it. Nothing for empty text. */
void screen_field(struct screen *screen, size_t margin, const char *label, enum style style,
                  struct span text);

/* Appends JSON text with \u escapes for what a terminal would obey, and for each ASCII character
 * in `also`. */
void add_inert_json(struct buffer *out, struct span json, const char *also);
