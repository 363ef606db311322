/* The lines of a text file, however it was saved. */
#pragma once

#include "base/error.h"
#include "base/utf16.h"

struct text_lines {
    struct decoder decoder;
    struct span rest;
    int number; /* of the line given last */
};

/* The bytes must outlive `lines`. Free it whatever this returns. */
int text_lines_open(struct text_lines *lines, struct span bytes, struct error *error);

/* False at the end. A line comes without its end and without a byte order mark. */
bool text_lines_next(struct text_lines *lines, struct span *line);

/* Fails for a line that is too long or is not text. */
int line_check(struct span line, struct error *error);

void text_lines_free(struct text_lines *lines);
