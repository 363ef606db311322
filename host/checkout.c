/* Finds the checkout and the project's root by reading git's files, since starting git would cost
 * more than the rest of a hook. */
#include "host/files.h"
#include "host/place.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_GIT_FILE = 1024 * 1024 };

/* Anyone can leave a file in a folder such as /tmp, so there only our own count. */
static bool has_marker(struct arena *arena, const char *folder, const char *name,
                       struct stat *status) {
    const char *path = path_join(arena, folder, name);
    if (!path || stat(path, status) != 0) {
        return false;
    }
    struct stat shared;
    return status->st_uid == geteuid() || stat(folder, &shared) != 0 ||
           (shared.st_mode & (S_ISVTX | S_IWOTH)) != (S_ISVTX | S_IWOTH);
}

/* NULL above the root. */
static const char *folder_above(struct arena *arena, const char *folder) {
    return strcmp(folder, "/") == 0 ? NULL : path_parent(arena, folder);
}

/* The existing path that one of git's files gives on the first line that starts with `label`. */
static const char *follow(struct arena *arena, const char *folder, const char *name,
                          const char *label) {
    const char *file = path_join(arena, folder, name);
    const char *target = NULL;
    struct buffer text = {0};
    struct error ignored;
    if (file && file_read(file, LONGEST_GIT_FILE, &text, &ignored) == SQLITE_OK) {
        for (struct span rest = buffer_span(&text); rest.size && !target;) {
            struct span line = span_trim(span_take_until(&rest, '\n'));
            target = span_take(&line, label) ? arena_copy(arena, line) : NULL;
        }
    }
    arena->failed |= text.failed;
    buffer_free(&text);
    return path_real(arena, path_join(arena, folder, target));
}

static bool is_same(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

/* The git directory that a linked worktree shares, or NULL for any other checkout. The repository
 * must know the worktree, or a forged .git file could make any folder the project. One that was
 * moved by hand is known by a path that no longer exists. */
static const char *shared_git_directory(struct arena *arena, const char *checkout) {
    const char *own = follow(arena, checkout, ".git", "gitdir: ");
    const char *shared = own ? follow(arena, own, "commondir", "") : NULL;
    if (!shared || !is_same(path_parent(arena, own), path_join(arena, shared, "worktrees"))) {
        return NULL;
    }
    const char *registered = follow(arena, own, "gitdir", "");
    return !registered || is_same(path_parent(arena, registered), checkout) ? shared : NULL;
}

static void find_main_worktree(struct place *place) {
    struct arena *arena = &place->arena;
    const char *shared = shared_git_directory(arena, place->checkout);
    const char *parent = path_parent(arena, shared);
    if (!parent) {
        return;
    }
    if (is_same(path_name(shared), ".git")) {
        place->root = parent;
        return;
    }
    /* A submodule's config names its worktree, and a bare repository may have a .git file beside
     * it. Either counts only if it points back. */
    const char *named = follow(arena, shared, "config", "worktree = ");
    const char *candidate = named ? named : parent;
    place->root_is_bare = !is_same(follow(arena, candidate, ".git", "gitdir: "), shared);
    place->root = place->root_is_bare ? shared : candidate;
}

static bool find_git_checkout(struct place *place) {
    struct stat status;
    for (const char *folder = place->start; folder; folder = folder_above(&place->arena, folder)) {
        if (has_marker(&place->arena, folder, ".git", &status)) {
            place->checkout = place->root = folder;
            place->is_in_git = true;
            if (S_ISREG(status.st_mode)) {
                find_main_worktree(place);
            }
            return true;
        }
    }
    return false;
}

static const char *find_marked_folder(struct arena *arena, const char *start) {
    struct stat status;
    for (const char *folder = start; folder; folder = folder_above(arena, folder)) {
        if (has_marker(arena, folder, "reflect.toml", &status) ||
            (has_marker(arena, folder, ".reflect", &status) && S_ISDIR(status.st_mode))) {
            return folder;
        }
    }
    return start;
}

int place_find(struct place *place, const char *directory, struct error *error) {
    *place = (struct place){0};
    const char *named = environment_value("CLAUDE_PROJECT_DIR");
    if (!named && directory && *directory) {
        named = directory;
    }
    char start[PATH_MAX];
    if (named ? !realpath(named, start) : !getcwd(start, sizeof start)) {
        return error_set(error, SQLITE_CANTOPEN, "cannot start in %s: %s",
                         named ? named : "the current directory", strerror(errno));
    }
    place->start = arena_copy(&place->arena, span_of(start));
    if (!find_git_checkout(place)) {
        place->checkout = place->root = find_marked_folder(&place->arena, place->start);
    }
    return place->arena.failed ? error_no_memory(error) : SQLITE_OK;
}

void place_free(struct place *place) {
    arena_free(&place->arena);
    *place = (struct place){0};
}
