/* Finds the JSON reports in a log, on one line or many, and hands each to its format. */
#pragma once

#include "parse/log.h"

enum { MAX_DOCUMENT_SIZE = 16 << 20, MAX_DOCUMENT_VALUES = 300000 };

/* Starts as {0}. */
struct document {
    struct buffer text;
    size_t depth;
    size_t values;
    bool is_too_large;
    size_t whole_size;  /* up to the last closing bracket */
    size_t whole_depth; /* the depth there */
    char closers[JSON_MAX_DEPTH];
    char whole_closers[JSON_MAX_DEPTH];
};

/* Whether the line was taken as JSON. */
bool document_read_line(struct document *document, struct log *log, const struct line *line);

/* Reads what there is of a report that was cut short. */
void document_end(struct document *document, struct log *log);
