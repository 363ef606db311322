#include "incidents/folders.h"

#include <unistd.h>

enum { LONGEST_PATH = 1024 };

/* Every part is written with a slash before it. */
static void add_parts(struct buffer *out, struct span path) {
    for (struct span rest = span_head(path, LONGEST_PATH); rest.size;) {
        struct span part = span_take_until(&rest, '/');
        if (span_is(part, "..") && out->size && !span_ends(buffer_span(out), "/..")) {
            const char *slash = strrchr(out->data, '/');
            buffer_truncate(out, slash ? (size_t)(slash - out->data) : 0);
        } else if (part.size && !span_is(part, ".")) {
            buffer_add_char(out, '/');
            buffer_add(out, part);
        }
    }
}

const char *folder_follow(struct arena *arena, const char *checkout, const char *folder,
                          const char *path) {
    bool is_from_root = *path == '/' || *path == '~' || *path == '$';
    bool is_absolute = is_from_root || *folder == '/';
    struct buffer out = {0};
    add_parts(&out, span_of(is_absolute ? NULL : checkout));
    add_parts(&out, span_of(is_from_root ? NULL : folder));
    add_parts(&out, span_of(path));
    struct span whole = arena_take(arena, &out);
    if (checkout ? folder_holds(span_of(checkout), whole) : !is_absolute) {
        return span_from(whole, span_of(checkout).size + 1).data;
    }
    return whole.size ? whole.data : "/";
}

bool folder_holds(struct span folder, struct span path) {
    if (!folder.size) {
        return !span_starts(path, "/") && !span_starts(path, "..");
    }
    return span_same(span_head(path, folder.size), folder) &&
           (path.size == folder.size || path.data[folder.size] == '/');
}

bool folder_covers(struct span outer, struct span inner) {
    struct span between = span_from(inner, outer.size);
    return folder_holds(outer, inner) && !span_starts(between, ".") && !span_has(between, "/.") &&
           !span_has(between, "worktrees/");
}

const char *folder_place_file(struct arena *arena, const char *checkout, const char *folder,
                              const char *printed) {
    for (const char *base = folder; checkout && folder_holds(span_of(""), span_of(base));
         base = folder_follow(arena, NULL, base, "..")) {
        const char *path = folder_follow(arena, checkout, base, printed);
        if (access(folder_follow(arena, NULL, checkout, path), F_OK) == 0) {
            return path;
        }
        if (!*base || arena->failed) {
            break;
        }
    }
    bool names_folder = *folder && folder_holds(span_of(folder), span_of(printed));
    return folder_follow(arena, checkout, names_folder ? "" : folder, printed);
}
