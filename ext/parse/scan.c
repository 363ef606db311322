#include "parse/scan.h"

#include "base/utf8.h"

enum { LONGEST_PATH = 1000, LONGEST_EXTENSION = 10, LARGEST_COUNT = 100000000 };

bool ends_with_any(struct span text, const char *const *suffixes) {
    for (; text.size && *suffixes; suffixes++) {
        size_t size = strlen(*suffixes);
        if ((*suffixes)[size - 1] == text.data[text.size - 1] && span_ends(text, *suffixes)) {
            return true;
        }
    }
    return false;
}

bool has_any(struct span text, const char *const *needles) {
    while (*needles && !span_has(text, *needles)) {
        needles++;
    }
    return *needles != NULL;
}

bool drop_suffix(struct span *text, const char *suffix) {
    bool found = span_ends(*text, suffix);
    text->size -= found ? strlen(suffix) : 0;
    return found;
}

bool split_first(struct span text, const char *separator, struct span *before, struct span *after) {
    size_t at = span_find(text, separator);
    if (at == SPAN_NOT_FOUND) {
        return false;
    }
    *before = span_head(text, at);
    *after = span_from(text, at + strlen(separator));
    return true;
}

bool split_last(struct span text, const char *separator, struct span *before, struct span *after) {
    for (size_t at = text.size; at-- > 0;) {
        if (text.data[at] == separator[0] && span_starts(span_from(text, at), separator)) {
            *before = span_head(text, at);
            *after = span_from(text, at + strlen(separator));
            return true;
        }
    }
    return false;
}

struct span text_before(struct span text, const char *separator) {
    return span_head(text, span_find(text, separator));
}

bool is_word(struct span text, const char *others) {
    for (size_t i = 0; i < text.size; i++) {
        if (!ascii_is_alnum(text.data[i]) && !ascii_is_among(text.data[i], others)) {
            return false;
        }
    }
    return text.size > 0;
}

struct span first_words(struct span text, size_t size) {
    if (text.size <= size) {
        return text;
    }
    size_t end = size;
    while (end && text.data[end] != ' ') {
        end--;
    }
    return end > size / 2 ? span_head(text, end) : utf8_prefix(text, size);
}

struct span without_duration(struct span text) {
    struct span rest = text;
    struct span name;
    struct span number;
    bool is_bracketed = drop_suffix(&rest, ")");
    if (!drop_suffix(&rest, "ms") && !(is_bracketed && drop_suffix(&rest, "s"))) {
        return text;
    }
    bool is_timed = split_last(rest, is_bracketed ? " (" : " ", &name, &number) && number.size &&
                    ascii_is_digit(number.data[0]) && is_word(span_trim_end(number), ".");
    return is_timed ? span_trim_end(name) : text;
}

bool take_garbled_mark(struct span *text) {
    size_t size = 0;
    while (size < text->size && (text->data[size] == '?' || text->data[size] & 0x80)) {
        size++;
    }
    *text = size ? span_trim_start(span_from(*text, size)) : *text;
    return size > 0;
}

int bounded_count(int count) {
    return count < LARGEST_COUNT ? count : LARGEST_COUNT;
}

int count_before(struct span text, const char *word) {
    struct span before;
    while (split_first(text, word, &before, &text)) {
        size_t start = span_trim_end(before).size;
        while (start && ascii_is_digit(before.data[start - 1])) {
            start--;
        }
        struct span digits = span_from(before, start);
        int count = 0;
        if (span_take_int(&digits, &count)) {
            return bounded_count(count);
        }
    }
    return 0;
}

int count_after(struct span text, const char *label) {
    struct span before;
    int count = 0;
    bool found = split_first(text, label, &before, &text);
    text = span_trim_start(text);
    return found && span_take_int(&text, &count) ? bounded_count(count) : 0;
}

static bool has_extension(struct span path) {
    size_t start = path.size;
    while (start && path.size - start <= LONGEST_EXTENSION &&
           (ascii_is_alnum(path.data[start - 1]) || path.data[start - 1] == '+')) {
        start--;
    }
    return start && start < path.size && path.data[start - 1] == '.' &&
           ascii_is_alpha(path.data[start]);
}

bool looks_like_path(struct span text) {
    if (!text.size || text.size > LONGEST_PATH || ascii_is_among(text.data[0], "\"'`+->|#*{=:")) {
        return false;
    }
    if (has_extension(text)) {
        return is_word(text, "/\\._-") ||
               (!has_any(text, LIST(": ", "\"", " = ", "('", "\t", "   ")) &&
                (!span_has(text, "://") || span_starts(text, "file:")));
    }
    return (is_word(text, "/\\._-+") && !ascii_is_digit(text.data[0]) &&
            has_any(text, LIST("/", "\\"))) ||
           ends_with_any(text, LIST("akefile", "Dockerfile", "Gemfile", "ustfile", "<stdin>"));
}

/* Steps over the numbers that follow a file's name. */
static bool take_position(struct span *text, struct place *place) {
    const char *close = "";
    if (span_take(text, "(")) {
        close = ")";
    } else if (span_take(text, ":[")) {
        close = "]";
    } else {
        span_take(text, ":");
    }
    if (!span_take_int(text, &place->line)) {
        return false;
    }
    struct span rest = *text;
    if (span_take(&rest, *close ? "," : ":") && span_take_int(&rest, &place->column)) {
        *text = rest;
    }
    return span_take(text, close) && !span_starts(*text, "/") && !span_starts(*text, "\\");
}

bool take_place(struct span *text, struct place *place) {
    struct span head = span_head(*text, LONGEST_PATH);
    for (size_t at = 1; at + 1 < head.size; at++) {
        if (head.data[at] != ':' && head.data[at] != '(') {
            continue;
        }
        char next = head.data[at + 1];
        if (next == ' ' && head.data[at] == ':') {
            return false;
        }
        struct span rest = span_from(*text, at);
        struct place found = {.file = span_head(head, at)};
        if ((ascii_is_digit(next) || next == '[') && take_position(&rest, &found) &&
            looks_like_path(found.file)) {
            *place = found;
            *text = rest;
            return true;
        }
    }
    return false;
}

static bool is_host(struct span file) {
    return span_has(file, "://")
               ? !span_starts(file, "file:")
               : ends_with_any(file, LIST(".com", ".org", ".net", ".io", ".dev", ".local"));
}

/* Steps over a word, and leaves the mark that ends it. */
static struct span take_word(struct span *text) {
    size_t size = 0;
    while (size < text->size && !ascii_is_among(text->data[size], " \t([<{\"'`=,")) {
        size++;
    }
    struct span word = span_head(*text, size);
    *text = span_from(*text, size);
    return word;
}

/* Reads what follows a file's name in "file, line 1", "file: 1:", "file (1:2)" and their like. */
static bool follows_file(struct span rest, bool has_colon, struct place *place) {
    take_any(&rest, LIST("\"", "'", "`"));
    take_any(&rest, LIST(",", ":"));
    if (take_any(&rest, LIST(" line: ", " line ", " on line ", " at line ", " near line ",
                             " (line ", " @ "))) {
        bool found = span_take_int(&rest, &place->line);
        if (take_any(&rest, LIST(", column ", ", col ", " column ", ":"))) {
            span_take_int(&rest, &place->column);
        }
        return found;
    }
    struct span message;
    if (has_colon && (split_first(rest, " in line ", &message, &rest) ||
                      split_first(rest, " at line ", &message, &rest))) {
        return span_take_int(&rest, &place->line);
    }
    if (has_colon && span_ends(rest, ")") && split_last(rest, " (", &message, &rest)) {
        return span_take_int(&rest, &place->line) && span_take(&rest, ":") &&
               span_take_int(&rest, &place->column);
    }
    return take_any(&rest, LIST(" (", " ", "(")) && span_take_int(&rest, &place->line) &&
           take_any(&rest, LIST(":", ",")) && (span_take_int(&rest, &place->column) || has_colon);
}

/* "line 1 of file" */
static bool precedes_file(struct span rest, struct place *place) {
    if (!span_take(&rest, " ") || !span_take_int(&rest, &place->line) ||
        !take_any(&rest, LIST(" of ", " in "))) {
        return false;
    }
    span_take(&rest, "file ");
    take_any(&rest, LIST("\"", "'", "`"));
    place->file = take_word(&rest);
    return drop_suffix(&place->file, ":") || drop_suffix(&place->file, ".") || place->file.size;
}

/* "/home/my" and "project/a.js" are one path. */
static void join_folder(struct span before, struct span *file) {
    if (span_starts(before, "/") && before.data + before.size + 1 == file->data &&
        before.data[before.size] == ' ' && is_word(before, "/_-") && span_has(*file, "/") &&
        ascii_is_alnum(file->data[0])) {
        *file = (struct span){before.data, before.size + 1 + file->size};
    }
}

bool find_place(struct span text, struct place *place) {
    struct span before = {0};
    for (text = span_head(text, LONGEST_PATH); text.size; text = span_from(text, 1)) {
        struct span word = take_word(&text);
        *place = (struct place){.file = word};
        bool found = false;
        if (span_is(word, "line")) {
            found = precedes_file(text, place);
        } else if (drop_suffix(&place->file, ":line")) {
            struct span rest = span_from(text, 1);
            found = span_take_int(&rest, &place->line);
        } else {
            found = take_place(&word, place) ||
                    follows_file(text, drop_suffix(&place->file, ":"), place);
        }
        if (found && looks_like_path(place->file) && !is_host(place->file)) {
            join_folder(before, &place->file);
            return true;
        }
        before = word;
    }
    return false;
}

bool is_library_file(struct span file) {
    static const char *const folders[] = {
        "site-packages/", "dist-packages/",    "node_modules/",    "/lib/python",
        "/lib/pypy",      "/.cargo/registry/", "/.cargo/git/",     "/.rustup/",
        "/rustc/",        "/pkg/mod/",         "/go/src/runtime/", "/src/testing/",
        "/src/runtime/",  "/src/reflect/",     "/usr/local/go/",   "/usr/lib/",
        "/usr/share/",    "/usr/include/",     "/gems/",           "/vendor/",
        "/_build/",       "libsanitizer",      "vg_replace_",      NULL};
    char plain[LONGEST_PATH];
    struct span path = {plain, span_head(file, sizeof plain).size};
    for (size_t i = 0; i < path.size; i++) {
        plain[i] = (char)(file.data[i] == '\\' ? '/' : ascii_to_lower(file.data[i]));
    }
    /* On Windows the standard library is in Lib, under a folder named for the interpreter. */
    bool is_windows_python = has_any(file, LIST("\\Lib\\", "\\lib\\")) && span_ends(path, ".py") &&
                             has_any(path, LIST("python", "conda", "/envs/"));
    return is_windows_python || has_any(path, folders) ||
           starts_with_any(path, LIST("<", "node:", "ext:", "deps/", "_build/", "vendor/",
                                      "internal/modules/", "internal/process/", "library/core/",
                                      "library/std/", "library/alloc/"));
}

bool read_python_frame(struct span text, struct place *place) {
    *place = (struct place){0};
    return span_take(&text, "File \"") && split_first(text, "\", line ", &place->file, &text) &&
           span_take_int(&text, &place->line);
}

bool read_javascript_frame(struct span text, struct place *place) {
    struct span function;
    drop_suffix(&text, " {");
    if (!span_take(&text, "at ")) {
        return false;
    }
    span_take(&text, "async ");
    if (drop_suffix(&text, ")") && !split_first(text, " (", &function, &text)) {
        return false;
    }
    return take_place(&text, place) && !text.size;
}

bool read_vitest_frame(struct span text, struct place *place) {
    struct span function;
    if (!take_garbled_mark(&text)) { /* "❯" */
        return false;
    }
    if (!span_has(text_before(text, " "), "/")) {
        split_first(text, " ", &function, &text);
    }
    return take_place(&text, place);
}

bool is_java_library_frame(struct span text) {
    static const char *const libraries[] = {"java.",
                                            "javax.",
                                            "jdk.",
                                            "sun.",
                                            "com.sun.",
                                            "kotlin.",
                                            "scala.",
                                            "junit.",
                                            "org.junit.",
                                            "org.opentest4j.",
                                            "org.testng.",
                                            "org.hamcrest.",
                                            "org.assertj.",
                                            "org.mockito.",
                                            "org.apache.maven.",
                                            "org.gradle.",
                                            "org.springframework.",
                                            "org.hibernate.",
                                            "com.google.common.",
                                            "com.fasterxml.",
                                            NULL};
    return take_any(&text, LIST("at app//", "at ")) && starts_with_any(text, libraries);
}

bool read_java_frame(struct span text, struct place *place) {
    struct span method;
    return !is_java_library_frame(text) && take_any(&text, LIST("at app//", "at ")) &&
           split_first(text, "(", &method, &text) &&
           is_word(text_before(method, " "), "._$/<>@-") && take_place(&text, place);
}

bool names_exception(struct span text) {
    struct span name = text_before(text_before(span_head(text, LONGEST_PATH), ":"), " [");
    return is_word(name, "._$") &&
           ends_with_any(name, LIST("Error", "Exception", "Failure", "Interrupt", "Exit"));
}
