#include "incidents/notes.h"

#include "base/utf8.h"

const char *id_ending(const char *id) {
    size_t size = strlen(id);
    return size > SHORT_ID_SIZE ? id + size - SHORT_ID_SIZE : id;
}

void note_add_text(struct buffer *out, struct span text, size_t room) {
    size_t start = out->size;
    for (text = span_trim(text); text.size && out->size - start <= room && !out->failed;) {
        buffer_add_char(out, ascii_is_space(*text.data) ? ' ' : *text.data);
        text = ascii_is_space(*text.data) ? span_trim_start(text) : span_from(text, 1);
    }
    struct span line = span_from(buffer_span(out), start);
    if (line.size <= room) {
        return;
    }
    size_t most = utf8_prefix(line, room > strlen("...") ? room - strlen("...") : 0).size;
    size_t end = most;
    while (end && line.data[end] != ' ') {
        end--;
    }
    buffer_truncate(out, start + (end ? end : most)); /* some scripts have no spaces */
    buffer_add_text(out, "...");
}

void note_add_quotation(struct buffer *out, char mark, const char *text, size_t room) {
    buffer_add_char(out, mark);
    size_t start = out->size;
    note_add_text(out, span_of(text), room);
    for (size_t i = start; i < out->size; i++) {
        out->data[i] = (char)(out->data[i] == mark ? '\'' : out->data[i]);
    }
    buffer_add_char(out, mark);
}
