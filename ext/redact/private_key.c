/* The body of a PEM or PGP private key. Its BEGIN and END lines stay, to show what was there. */
#include "redact/named.h"

#include "base/sqlite.h"

enum { LONGEST_ARMOUR = 48, SHORTEST_KEY_LINE = 16, MOST_HEADERS = 4, LONGEST_HEADER = 200 };
enum { FULL_KEY_LINE = 60, LONGEST_MARGINS = 400 };

static bool is_base64(char c) {
    return ascii_is_alnum(c) || c == '+' || c == '/' || c == '=';
}

/* Steps over what can stand between two lines of a key: real or escaped line ends, indentation,
 * the quotes of joined strings, and the margin of a diff or of pytest. */
static struct span skip_line_break(struct span text) {
    for (size_t size = 0; size != text.size;) {
        size = text.size;
        text = span_trim_start(text);
        (void)(span_take(&text, "\\n") || span_take(&text, "\\r") || span_take(&text, "\\") ||
               span_take(&text, "\"") || span_take(&text, "'") || span_take(&text, "E  ") ||
               span_take(&text, "+ ") || span_take(&text, "> ") || span_take(&text, "| ") ||
               span_take(&text, "# ") || span_take(&text, ","));
    }
    return text;
}

static bool take_key_header(struct span *text) {
    static const char *const headers[] = {"Proc-Type:", "DEK-Info:", "Version:", "Comment:"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (span_take(text, headers[i])) {
            size_t size = 0;
            while (size < text->size && size < LONGEST_HEADER && text->data[size] != '\n' &&
                   text->data[size] != '\\' && !span_starts(span_from(*text, size), "-----")) {
                size++;
            }
            *text = span_from(*text, size);
            return true;
        }
    }
    return false;
}

/* The lines of base64 that the text starts with. The END line may have been cut off. */
static struct span key_body(struct span text) {
    struct span body = skip_line_break(text);
    struct span rest = body;
    size_t size = 0;
    for (int headers = 0; headers < MOST_HEADERS && take_key_header(&rest); headers++) {
        rest = skip_line_break(rest);
    }
    for (int short_lines = 0; short_lines <= 2; rest = skip_line_break(rest)) {
        size_t margin = span_starts(rest, "-") && !span_starts(rest, "--");
        size_t end = margin;
        while (end < rest.size &&
               (is_base64(rest.data[end]) || span_starts(span_from(rest, end), "\\/"))) {
            end++;
        }
        if (end == margin) {
            break;
        }
        rest = span_from(rest, end);
        struct span next = skip_line_break(rest);
        bool is_last = span_starts(next, "-----") || (size && !short_lines && !next.size);
        if (end >= SHORTEST_KEY_LINE || is_last) {
            size = body.size - rest.size;
        }
        short_lines = end >= SHORTEST_KEY_LINE ? 0 : short_lines + 1;
    }
    return span_head(body, size);
}

/* A key with anything at all before each line: a time, a container's name, grep's file and line.
 * It runs from the first full line to the END, or to the last full line if that was cut off. */
static struct span key_among_margins(struct span text) {
    size_t start = 0;
    size_t end = 0;
    size_t at = 0;
    while (at < text.size && at - end < LONGEST_MARGINS &&
           !span_starts(span_from(text, at), "-----") &&
           !span_starts(span_from(text, at), REDACTED)) {
        size_t line_start = at;
        while (at < text.size && is_base64(text.data[at])) {
            at++;
        }
        struct span line = {text.data + line_start, at - line_start};
        if (line.size >= FULL_KEY_LINE && has_any(line, ascii_is_upper) && looks_random(line)) {
            start = end ? start : line_start;
            end = at;
        }
        at += !line.size;
    }
    if (end && span_starts(span_from(text, at), "-----END")) {
        end = at;
    }
    return span_trim_end(span_from(span_head(text, end), start));
}

/* The lines of base64 that the text ends with: a key whose BEGIN line was cut off. */
static struct span key_tail(struct span text) {
    size_t start = text.size;
    size_t end = 0;
    size_t at = text.size;
    for (int lines = 0; at; lines++) {
        while (at && (ascii_is_space(text.data[at - 1]) || text.data[at - 1] == '\\' ||
                      span_ends(span_head(text, at), "\\n"))) {
            at--;
        }
        size_t line_end = at;
        end = lines ? end : at;
        while (at && is_base64(text.data[at - 1]) && !span_ends(span_head(text, at), "\\n")) {
            at--;
        }
        if (line_end - at >= SHORTEST_KEY_LINE) {
            start = at;
        } else if (lines) {
            break;
        }
    }
    return start < end ? (struct span){text.data + start, end - start} : (struct span){0};
}

struct span find_private_key(struct span text, struct span word) {
    struct span rest = text_after(text, word);
    struct span armour = span_head(rest, LONGEST_ARMOUR);
    struct span label = span_take_until(&armour, '-');
    if (!span_has(label, "PRIVATE KEY")) {
        return (struct span){0};
    }
    if (span_ends(word, "END")) {
        size_t at = text.size - rest.size - strlen("END");
        while (at && text.data[at - 1] == '-') {
            at--;
        }
        return key_tail(span_head(text, at));
    }
    rest = span_from(rest, label.size);
    for (int dashes = 0; dashes < 5; dashes++) {
        span_take(&rest, "-");
    }
    struct span body = key_body(rest);
    struct span lines = body.size < FULL_KEY_LINE ? key_among_margins(rest) : body;
    return lines.size ? lines : body;
}
