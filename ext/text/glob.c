#include "text/glob.h"

#include <fnmatch.h>
#include <stdio.h>

enum { MOST_STEPS = 20000, LONGEST_NAME = 255 };

static bool matches_name(struct span pattern, struct span name) {
    char pattern_text[LONGEST_GLOB + 1];
    char name_text[LONGEST_NAME + 1];
    (void)snprintf(pattern_text, sizeof pattern_text, "%.*s", SPAN_FORMAT(pattern));
    (void)snprintf(name_text, sizeof name_text, "%.*s", SPAN_FORMAT(name));
    /* Web frameworks have folders such as [id], which a person writes as they are. */
    return span_same(pattern, name) || fnmatch(pattern_text, name_text, 0) == 0;
}

static bool matches_from(struct span glob, struct span path, bool skips_folders, int *steps) {
    if (!glob.size) {
        return true;
    }
    struct span pattern = span_take_until(&glob, '/');
    if (span_is(pattern, "**")) {
        return matches_from(glob, path, true, steps);
    }
    while (path.size && ++*steps < MOST_STEPS) {
        if (matches_name(pattern, span_take_until(&path, '/')) &&
            matches_from(glob, path, false, steps)) {
            return true;
        }
        path.size = skips_folders ? path.size : 0;
    }
    return false;
}

/* The offset of the first of the marks that is outside braces, or the size. */
static size_t find_outside_braces(struct span text, char mark) {
    size_t at = 0;
    for (int depth = 0; at < text.size && (depth > 0 || text.data[at] != mark); at++) {
        depth += (text.data[at] == '{') - (text.data[at] == '}');
    }
    return at;
}

struct span glob_take(struct span *list) {
    struct span item = span_head(*list, find_outside_braces(*list, ','));
    *list = span_from(*list, item.size + 1);
    return item;
}

static bool matches_any(struct span glob, struct span path, int *steps) {
    size_t open = span_find(glob, "{");
    struct span inside = open == SPAN_NOT_FOUND ? span_of("") : span_from(glob, open + 1);
    size_t close = find_outside_braces(inside, '}');
    if (close == inside.size) {
        bool is_anchored = span_has(span_head(glob, glob.size - 1), "/");
        (void)(span_take(&glob, "./") || span_take(&glob, "/"));
        return matches_from(glob, path, !is_anchored, steps);
    }
    struct span after = span_from(inside, close + 1);
    struct span choices = span_head(inside, close);
    for (bool has_more = true; has_more && ++*steps < MOST_STEPS;) {
        size_t size = choices.size;
        struct span choice = glob_take(&choices);
        has_more = choice.size < size;
        char chosen[LONGEST_GLOB + 1];
        (void)snprintf(chosen, sizeof chosen, "%.*s%.*s%.*s", (int)open, glob.data,
                       SPAN_FORMAT(choice), SPAN_FORMAT(after));
        if (matches_any(span_of(chosen), path, steps)) {
            return true;
        }
    }
    return false;
}

bool glob_matches(struct span glob, const char *path) {
    int steps = 0;
    return glob.size && glob.size <= LONGEST_GLOB && matches_any(glob, span_of(path), &steps);
}
