/* Reads a text file line by line, in UTF-8 or UTF-16 and with any kind of line end. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdio.h>

enum { LONGEST_LINE_MB = 32 };

/* Starts as {.file = file}. */
struct line_reader {
    FILE *file;
    size_t number; /* of the line last given, or refused */

    struct buffer text;
    size_t offset;
    bool has_started;
    bool is_after_return;
    const char *utf16_mark; /* the byte order mark, or NULL for UTF-8 */
};

/* Gives the next line, valid until the next call, or an absent one at the end of the file. */
int line_read(struct line_reader *reader, struct span *line, struct error *error);
void line_reader_free(struct line_reader *reader);
