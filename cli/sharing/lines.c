#include "sharing/lines.h"

#include "config/utf16.h"

#include <errno.h>

enum { CHUNK_SIZE = 16 * 1024, UNIT_SIZE = 2, MARK_SIZE = 3 };

static const char big_endian[] = "\xfe\xff";
static const char little_endian[] = "\xff\xfe";

/* `bytes` has room for a unit before the chunk, and for one after it. */
static void add_utf16(struct line_reader *reader, char *bytes, size_t size) {
    const char *last_unit = bytes + size;
    char high_byte = last_unit[reader->utf16_mark == little_endian];
    if (size == CHUNK_SIZE && (high_byte & 0xfc) == 0xd8) { /* half of a surrogate pair */
        size += fread(bytes + UNIT_SIZE + size, 1, UNIT_SIZE, reader->file);
    }
    /* The decoder learns the byte order from a mark, which is then dropped. */
    memcpy(bytes, reader->utf16_mark, UNIT_SIZE);
    struct buffer decoded = {0};
    utf16_decode(&decoded, (struct span){bytes, UNIT_SIZE + size});
    buffer_add(&reader->text, span_from(buffer_span(&decoded), MARK_SIZE));
    reader->text.failed = reader->text.failed || decoded.failed;
    buffer_free(&decoded);
}

/* Drops the lines already given, and appends more of the file. */
static int fill(struct line_reader *reader, struct error *error) {
    if (reader->offset) {
        struct span rest = span_from(buffer_span(&reader->text), reader->offset);
        memmove(reader->text.data, rest.data, rest.size);
        buffer_truncate(&reader->text, rest.size);
        reader->offset = 0;
    }
    char bytes[UNIT_SIZE + CHUNK_SIZE + UNIT_SIZE] = {0};
    struct span chunk = {bytes + UNIT_SIZE, fread(bytes + UNIT_SIZE, 1, CHUNK_SIZE, reader->file)};
    if (!reader->has_started && utf16_is_likely(chunk)) {
        bool is_big = !chunk.data[0] || span_starts(chunk, big_endian);
        reader->utf16_mark = is_big ? big_endian : little_endian;
    }
    reader->has_started = true;
    if (reader->utf16_mark) {
        add_utf16(reader, bytes, chunk.size);
    } else {
        buffer_add(&reader->text, chunk);
    }
    if (ferror(reader->file)) {
        return error_set(error, SQLITE_ERROR, "cannot be read: %s", strerror(errno));
    }
    return reader->text.failed ? error_no_memory(error) : SQLITE_OK;
}

int line_read(struct line_reader *reader, struct span *line, struct error *error) {
    reader->number++;
    size_t size = 0;
    for (;;) {
        struct span rest = span_from(buffer_span(&reader->text), reader->offset);
        if (reader->is_after_return && rest.size) {
            reader->offset += span_take(&rest, "\n");
            reader->is_after_return = false;
        }
        while (size < rest.size && rest.data[size] != '\n' && rest.data[size] != '\r') {
            size++;
        }
        if (size > (size_t)LONGEST_LINE_MB << 20) {
            return error_set(error, SQLITE_TOOBIG, "longer than %d MB", LONGEST_LINE_MB);
        }
        bool has_end = size < rest.size;
        if (has_end || feof(reader->file)) {
            *line = rest.size ? span_head(rest, size) : (struct span){0};
            reader->is_after_return = has_end && rest.data[size] == '\r';
            reader->offset += size + has_end;
            return SQLITE_OK;
        }
        int code = fill(reader, error);
        if (code != SQLITE_OK) {
            return code;
        }
    }
}

void line_reader_free(struct line_reader *reader) {
    buffer_free(&reader->text);
}
