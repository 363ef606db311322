#include "lessons/paths.h"

#include "base/json.h"
#include "incidents/folders.h"

#include <errno.h>
#include <sys/stat.h>

enum { MOST_LOOKUPS = 50, LONGEST_PATH = 400 };

static bool is_separator(char c) {
    return ascii_is_space(c) || strchr("\"'`,;:=()<>|&!?#*{}", c);
}

/* Takes the next word that is written as a path: it has a slash or a dot, or follows `cd`. */
static struct span take_path(struct span *text) {
    struct span previous = {0};
    while (text->size) {
        struct span word = {text->data, 0};
        while (word.size < text->size && !is_separator(word.data[word.size])) {
            word.size++;
        }
        *text = span_from(*text, word.size + 1);
        while (span_ends(word, ".")) {
            word.size--;
        }
        if (word.size && word.size <= LONGEST_PATH &&
            (span_has(word, "/") || span_has(word, ".") || span_is(previous, "cd"))) {
            return word;
        }
        previous = word.size ? word : previous;
    }
    return (struct span){0};
}

static bool is_inside(const char *path) {
    return *path && *path != '/' && !span_has(span_of(path), "..");
}

/* The path from the checkout, or NULL when it lies outside. */
static const char *resolve(struct arena *arena, const char *checkout, const char *folder,
                           struct span word) {
    const char *copy = arena_copy(arena, word);
    const char *path = copy ? folder_follow(arena, checkout, folder, copy) : "";
    return is_inside(path) ? path : NULL;
}

/* 0, or why the path cannot be seen. */
static int look_up(struct arena *arena, const char *checkout, const char *path) {
    struct buffer whole = {0};
    buffer_printf(&whole, "%s/%s", checkout, path);
    struct stat status;
    return lstat(arena_take(arena, &whole).data, &status) == 0 ? 0 : errno;
}

void paths_add_existing(struct buffer *json, struct arena *arena, const char *checkout,
                        const char *folder, struct span text) {
    buffer_add_char(json, '[');
    struct span word;
    for (int i = 0; checkout && i < MOST_LOOKUPS && (word = take_path(&text)).data; i++) {
        const char *path = resolve(arena, checkout, folder, word);
        if (path && look_up(arena, checkout, path) == 0) {
            json_add_comma(json);
            json_add_string(json, span_of(path));
        }
    }
    buffer_add_char(json, ']');
}

static bool names(struct arena *arena, const char *checkout, struct span text, const char *path) {
    struct span word;
    for (int i = 0; i < MOST_LOOKUPS && (word = take_path(&text)).data; i++) {
        const char *named = resolve(arena, checkout, "", word);
        /* A teammate's lesson may spell it from the root of their own checkout. */
        if ((named && strcmp(named, path) == 0) || (!named && span_ends(word, path))) {
            return true;
        }
    }
    return false;
}

bool path_is_missing(struct arena *arena, const char *checkout, const char *path,
                     struct span text) {
    int fault = checkout && path && is_inside(path) ? look_up(arena, checkout, path) : 0;
    return (fault == ENOENT || fault == ENOTDIR) &&
           (!text.data || names(arena, checkout, text, path));
}

static const char caveat_start[] = " [may be stale: ";

const char *path_caveat(struct arena *arena, const char *missing_path) {
    struct buffer words = {0};
    if (missing_path) {
        buffer_printf(&words, "%s%s no longer exists]", caveat_start, missing_path);
    }
    return arena_take(arena, &words).data;
}

struct span path_without_caveat(struct span text) {
    return span_ends(text, "]") ? span_head(text, span_find(text, caveat_start)) : text;
}
