#include "parse/tail.h"

#include "parse/lines.h"
#include "parse/prefixes.h"
#include "redact/redact.h"

enum { KEPT_LINES = 5, LONGEST_CUT_MARK = 100 };

struct last_lines {
    struct field lines[KEPT_LINES];
    size_t count;
    bool is_out_of_memory;
};

bool marks_cut(struct span body) {
    return body.size && body.size < LONGEST_CUT_MARK &&
           (body.data[0] == '[' || body.data[0] == '<' || span_starts(body, "... ") ||
            span_starts(body, "…") || span_starts(body, "...[")) &&
           has_any(body, LIST("truncated", "lines omitted", "characters omitted"));
}

/* Stack frames, and what package managers and CI add after any failure. */
static bool is_boilerplate(struct span body) {
    return starts_with_any(body, LIST("at ", "Process completed with exit code", "Node.js v",
                                      "info Visit https://yarnpkg", "ELIFECYCLE", "[ELIFECYCLE]",
                                      "error Command failed with exit code")) ||
           (span_starts(body, "npm ") &&
            has_any(body, LIST("complete log of this run", "_logs"))) ||
           (span_starts(body, "make") && span_has(body, ": Leaving directory"));
}

/* The last `size` bytes or fewer, from the start of a character. */
static struct span last_bytes(struct span text, size_t size) {
    text = span_from(text, text.size > size ? text.size - size : 0);
    while (text.size && (text.data[0] & 0xc0) == 0x80) {
        text = span_from(text, 1);
    }
    return text;
}

static void keep(void *context, struct span line) {
    struct last_lines *last = context;
    struct span body = span_trim(line);
    if (marks_cut(body)) { /* what stands before a gap is not the end */
        last->count = 0;
    }
    if (!body.size || is_boilerplate(body)) {
        return;
    }
    struct buffer safe = {0};
    struct error error;
    if (body.size > MAX_MESSAGE_SIZE) { /* half a secret can no longer be recognised */
        last->is_out_of_memory |= redact(body, &safe, &error) != SQLITE_OK;
        body = last_bytes(buffer_span(&safe), MAX_MESSAGE_SIZE);
    }
    field_set(&last->lines[last->count++ % KEPT_LINES], body);
    buffer_free(&safe);
}

bool tail_describe(struct span raw, struct field *message) {
    struct last_lines last;
    last.count = 0;
    last.is_out_of_memory = false;
    struct prefixes prefixes = {.take = keep, .context = &last};
    struct lines lines = {
        .take = prefixes_feed, .context = &prefixes, .decoder.state = DECODER_UTF8};
    lines_feed(&lines, raw);
    bool has_memory = lines_finish(&lines);
    has_memory &= prefixes_finish(&prefixes);
    lines_free(&lines);

    size_t first = last.count;
    for (size_t size = 0; first && last.count - first < KEPT_LINES; first--) {
        size += last.lines[(first - 1) % KEPT_LINES].size + 1;
        if (size > MAX_MESSAGE_SIZE + 1) {
            break;
        }
    }
    message->size = 0;
    for (; first < last.count; first++) {
        field_add(message, "\n", field_span(&last.lines[first % KEPT_LINES]));
    }
    return has_memory && !last.is_out_of_memory;
}
