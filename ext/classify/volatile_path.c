/* Paths vary with the line of an error, the folder of a checkout and each run's temporary folder.
 */
#include "classify/volatile.h"

#include "base/sqlite.h"
#include "classify/scan.h"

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
    extension.size = extension.size + 1 < name.size ? extension.size : 0; /* .name has none */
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
    name = span_head(name, span_find(name, ".timestamp-")); /* Vite's copy of its configuration */
    bool is_in_checkout = is_source && is_separator(path.data[0]) && !is_url;
    return is_in_checkout ? (struct stretch){path.size, name} : (struct stretch){0};
}
