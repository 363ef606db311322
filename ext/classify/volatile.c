#include "classify/volatile.h"

#include "base/sqlite.h"

enum { LONGEST_VALUE = 80, FIRST_EPHEMERAL_PORT = 32768, LAST_PORT = 65535 };

static bool is_hex(char c) {
    return ascii_hex_value(c) >= 0;
}

static size_t run_of(struct span text, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < text.size && belongs(text.data[size])) {
        size++;
    }
    return size;
}

static bool is_one_of(struct span word, const char *const *words, size_t count) {
    for (size_t i = 0; word.size && i < count; i++) {
        if (ascii_to_lower(word.data[0]) == words[i][0] && span_is_ignoring_case(word, words[i])) {
            return true;
        }
    }
    return false;
}

/* Steps over text of this shape, in which 9 is a digit and f a hex digit. */
static bool take_shape(struct span *text, const char *shape) {
    size_t size = strlen(shape);
    for (size_t i = 0; i < size; i++) {
        char c = (char)(i < text->size ? text->data[i] : '\0');
        if (shape[i] == '9' ? !ascii_is_digit(c) : shape[i] == 'f' ? !is_hex(c) : c != shape[i]) {
            return false;
        }
    }
    *text = span_from(*text, size);
    return true;
}

static bool take_digits(struct span *text) {
    size_t digits = run_of(*text, ascii_is_digit);
    *text = span_from(*text, digits);
    return digits > 0;
}

static bool take_number(struct span *text) {
    if (!take_digits(text)) {
        return false;
    }
    if (take_shape(text, ".9") || take_shape(text, ",999")) {
        take_digits(text);
    }
    return true;
}

/* A time of day, with or without its date. A date alone is more often a value under test. */
static bool take_timestamp(struct span *text) {
    struct span rest = *text;
    (void)(take_shape(&rest, "9999-99-99T") || take_shape(&rest, "9999-99-99 ") ||
           take_shape(&rest, "9999/99/99 "));
    if (!take_shape(&rest, "99:99:99") && !take_shape(&rest, "9:99:99") &&
        !take_shape(&rest, "99-99-99Z") && !take_shape(&rest, "99_99_99")) {
        return false;
    }
    if (take_shape(&rest, ".9") || take_shape(&rest, ",9") || take_shape(&rest, "_9")) {
        take_digits(&rest);
    }
    (void)(span_take(&rest, "Z") || take_shape(&rest, "+99:99") || take_shape(&rest, "-99:99"));
    *text = rest;
    return true;
}

/* "12ms", "1.5 seconds" or "1m30s". */
static bool take_duration(struct span *text) {
    static const char *const units[] = {
        "ns",  "us",   "ms",     "s",       "sec",    "secs", "second",      "seconds",
        "min", "mins", "minute", "minutes", "millis", "msec", "millisecond", "milliseconds",
    };
    struct span rest = *text;
    while (take_number(&rest)) {
        if (rest.size > 1 && (rest.data[0] == 'h' || rest.data[0] == 'm') &&
            ascii_is_digit(rest.data[1])) {
            rest = span_from(rest, 1);
            continue;
        }
        span_take(&rest, " ");
        (void)(span_take(&rest, "µ") || span_take(&rest, "μ"));
        struct span unit = span_head(rest, run_of(rest, ascii_is_alnum));
        if (!is_one_of(unit, units, COUNT_OF(units))) {
            return false;
        }
        *text = span_from(rest, unit.size);
        return true;
    }
    return false;
}

/* Whether a number after this word says where or in which process, rather than what. */
static bool names_a_place(struct span word) {
    static const char *const words[] = {
        "line",   "lines", "lineno",  "column",  "col",    "char",      "position",  "offset",
        "pid",    "ppid",  "tid",     "process", "thread", "threadid",  "goroutine", "lwp",
        "worker", "seed",  "attempt", "fd",      "build",  "anonymous",
    };
    return is_one_of(word, words, COUNT_OF(words));
}

static bool is_volatile_number(struct span before, struct span digits, struct span after,
                               struct span previous) {
    int value = 0;
    struct span number = digits;
    bool is_port = span_take_int(&number, &value) && value >= FIRST_EPHEMERAL_PORT &&
                   value <= LAST_PORT &&
                   (span_ends(before, ":") || span_is_ignoring_case(previous, "port") ||
                    span_ends(before, ".1', ") || span_ends(before, "host', "));
    bool is_clock = (digits.size == 10 || digits.size == 13 || digits.size == 19) &&
                    digits.data[0] == '1' && digits.data[1] >= '5';
    bool is_process = (span_ends(before, "==") && span_starts(after, "==")) ||
                      span_ends(before, "(node:") ||
                      (span_ends(before, "' (") && span_starts(after, ")"));
    bool is_near = previous.size && before.data + before.size - previous.data <=
                                        (ptrdiff_t)(previous.size + strlen(": '"));
    bool is_object_id = digits.size >= 9 && (span_is(previous, "id") || span_is(previous, "at"));
    return is_port || is_clock || is_process || is_object_id ||
           (is_near && names_a_place(previous));
}

/* An address, an object's hash or a digest. */
static bool is_volatile_hex(struct span before, struct span word, struct span previous,
                            bool is_assertion) {
    bool has_prefix = span_take(&word, "0x");
    if (!word.size || run_of(word, is_hex) != word.size) {
        return false;
    }
    if (has_prefix) {
        return word.size > 8 || span_is(previous, "at") || span_ends(before, "+") ||
               (!is_assertion && (word.size >= 6 || span_is(previous, "pc")));
    }
    bool is_mixed =
        run_of(word, ascii_is_digit) < word.size && run_of(word, ascii_is_alpha) < word.size;
    return (span_ends(before, "@") && word.size >= 6) ||
           (is_mixed && word.size >= 12 && !is_assertion);
}

struct stretch volatile_value_at(struct span text, size_t at, struct span previous,
                                 bool is_assertion) {
    struct span before = span_head(text, at);
    struct span start = span_head(span_from(text, at), LONGEST_VALUE);
    struct span rest = start;
    struct span word = span_head(start, run_of(start, ascii_is_alnum));
    bool is_quoted = span_ends(before, "'") || span_ends(before, "\"");
    if (take_shape(&rest, "ffffffff-ffff-ffff-ffff-ffffffffffff") || take_timestamp(&rest) ||
        (!(is_assertion && is_quoted) && take_duration(&rest))) {
        return (struct stretch){.size = start.size - rest.size};
    }
    bool is_number = word.size && run_of(word, ascii_is_digit) == word.size;
    if (is_number && is_volatile_number(before, word, span_from(start, word.size), previous)) {
        take_number(&rest);
        if (take_shape(&rest, ":9")) { /* a column */
            take_digits(&rest);
        }
        return (struct stretch){.size = start.size - rest.size};
    }
    struct span position = start;
    if (is_number && span_ends(before, "(") && take_digits(&position) &&
        span_take(&position, ":") && take_digits(&position) && span_starts(position, ")")) {
        return (struct stretch){.size = start.size - position.size};
    }
    bool is_thread = span_is_ignoring_case(previous, "thread") && word.size > 1 &&
                     word.data[0] == 'T' && ascii_is_digit(word.data[1]);
    bool is_volatile = is_thread || is_volatile_hex(before, word, previous, is_assertion);
    return (struct stretch){.size = is_volatile ? word.size : 0};
}

static bool is_separator(char c) {
    return c == '/' || c == '\\';
}

static bool is_temporary_name(struct span name) {
    span_take(&name, ".");
    return span_is_ignoring_case(span_head(name, 3), "tmp") ||
           span_is_ignoring_case(name, "temp") || span_is(name, "_temp") ||
           span_starts(name, "pytest-of-") || span_starts(name, "go-build") ||
           span_starts(name, "rustdoctest");
}

/* What follows the first temporary folder of the path; absent when it has none. */
static struct span below_temporary_folder(struct span path) {
    if (span_has(path, "/var/folders/") || span_starts(path, "/dev/shm/")) {
        size_t at = span_find(path, "/T/");
        return span_from(path, at == SPAN_NOT_FOUND ? strlen("/dev/shm/") : at + strlen("/T/"));
    }
    for (size_t start = 0, end = 0; start < path.size; start = ++end) {
        while (end < path.size && !is_separator(path.data[end])) {
            end++;
        }
        struct span name = {path.data + start, end - start};
        if (is_temporary_name(name) && !span_starts(name, "tmpl")) {
            struct span rest = span_from(path, end);
            return span_from(rest, run_of(rest, is_separator));
        }
    }
    return (struct span){0};
}

static struct span after_last(struct span text, bool (*is_mark)(char)) {
    size_t start = text.size;
    while (start && !is_mark(text.data[start - 1])) {
        start--;
    }
    return span_from(text, start);
}

static bool is_dot(char c) {
    return c == '.';
}

static bool is_source_extension(struct span extension) {
    static const char *const extensions[] = {
        "rs", "py", "pyi", "js",  "jsx", "mjs",  "cjs", "ts",    "tsx", "mts", "vue", "go",    "c",
        "h",  "cc", "cpp", "cxx", "hpp", "java", "kt",  "scala", "rb",  "php", "cs",  "swift", "sh",
    };
    return is_one_of(extension, extensions, COUNT_OF(extensions));
}

/* The size of a leading ":12", ":12:5", "(12,5)" or ":[12,5]". */
static size_t position_size(struct span text) {
    struct span rest = text;
    if (take_shape(&rest, "(9") || take_shape(&rest, ":[9")) {
        take_digits(&rest);
        span_take(&rest, ",");
        take_digits(&rest);
        return span_take(&rest, ")") || span_take(&rest, "]") ? text.size - rest.size : 0;
    }
    while (take_shape(&rest, ":9")) {
        take_digits(&rest);
    }
    return text.size - rest.size;
}

struct stretch volatile_path(struct span path, struct span after) {
    struct span name = after_last(path, is_separator);
    struct span extension = after_last(name, is_dot);
    extension.size = extension.size < name.size ? extension.size : 0;
    bool has_folder = name.size < path.size;
    bool is_source = is_source_extension(extension);
    size_t position = extension.size ? position_size(span_head(after, LONGEST_VALUE)) : 0;
    if (position && is_source) {
        return (struct stretch){.size = path.size + position};
    }
    bool is_url = span_starts(path, "//") && !span_starts(path, "///");
    if (position && !is_url && ascii_is_alpha(extension.data[0]) &&
        (has_folder || memchr(after.data + 1, ':', position - 1))) { /* not a host and its port */
        return (struct stretch){path.size + position, name};
    }
    struct span below = has_folder && !is_url ? below_temporary_folder(path) : (struct span){0};
    if (below.data) {
        /* A file in a folder made for the run has a name of its own, unless that is random too. */
        bool is_named = below.size > name.size && extension.size && !is_temporary_name(name) &&
                        after_last(name, ascii_is_digit).size == name.size;
        return (struct stretch){path.size, is_named ? name : span_head(extension, 4)};
    }
    bool is_in_checkout = is_source && is_separator(path.data[0]) && !is_url;
    return is_in_checkout ? (struct stretch){path.size, name} : (struct stretch){0};
}
