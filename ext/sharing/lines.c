#include "sharing/lines.h"

#include "base/utf8.h"

enum { LONGEST_LINE_MB = 32 };

int text_lines_open(struct text_lines *lines, struct span bytes, struct error *error) {
    *lines = (struct text_lines){0};
    lines->rest = decoder_feed(&lines->decoder, bytes, true);
    if (span_ends(lines->rest, "\x1a")) { /* as `copy a+b` ends a file */
        lines->rest.size--;
    }
    return decoder_failed(&lines->decoder) ? error_no_memory(error) : SQLITE_OK;
}

bool text_lines_next(struct text_lines *lines, struct span *line) {
    struct span *rest = &lines->rest;
    if (!rest->size) {
        return false;
    }
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r') {
        size++;
    }
    *line = span_head(*rest, size);
    *rest = span_from(*rest, size);
    span_take(rest, "\r");
    span_take(rest, "\n");
    span_take(line, "\xef\xbb\xbf"); /* on any line, since files get joined */
    lines->number++;
    return true;
}

int line_check(struct span line, struct error *error) {
    if (line.size > (size_t)LONGEST_LINE_MB << 20) {
        return error_set(error, SQLITE_ERROR, "longer than %d MB", LONGEST_LINE_MB);
    }
    return utf8_is_valid(line) && !memchr(line.data, 0, line.size)
               ? SQLITE_OK
               : error_set(error, SQLITE_ERROR, "not valid UTF-8; save the file as UTF-8");
}

void text_lines_free(struct text_lines *lines) {
    decoder_free(&lines->decoder);
}
