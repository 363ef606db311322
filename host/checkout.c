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

static const char main_note[] = "reflect/main-worktree";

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

/* NULL above the root, and where git would stop too. */
static const char *folder_above(struct arena *arena, const char *folder) {
    const char *above = strcmp(folder, "/") == 0 ? NULL : path_parent(arena, folder);
    for (struct span rest = span_of(environment_value("GIT_CEILING_DIRECTORIES")); rest.size;) {
        if (path_is_same_file(above, arena_copy(arena, span_take_until(&rest, ':')))) {
            return NULL;
        }
    }
    return above;
}

static struct span read_git_file(struct arena *arena, const char *folder, const char *name) {
    const char *file = path_join(arena, folder, name);
    struct buffer text = {0};
    struct error ignored;
    if (file) {
        file_read(file, LONGEST_GIT_FILE, &text, &ignored);
    }
    return arena_take(arena, &text);
}

/* The existing path that one of git's files gives after `label`. */
static const char *follow(struct arena *arena, const char *folder, const char *name,
                          const char *label) {
    struct span line = span_trim(read_git_file(arena, folder, name));
    const char *target = line.size && span_take(&line, label) ? arena_copy(arena, line) : NULL;
    return path_real(arena, path_join(arena, folder, target));
}

/* A value of git-config(1), without its quotes, escapes and comment. */
static struct span config_value(struct arena *arena, struct span written) {
    struct buffer value = {0};
    bool is_quoted = false;
    for (size_t i = 0; i < written.size && (is_quoted || !strchr("#;", written.data[i])); i++) {
        char c = written.data[i];
        if (c == '\\' && ++i < written.size) {
            c = written.data[i];
            buffer_add_char(&value, (char)(c == 'n' ? '\n' : (c == 't' ? '\t' : c)));
        } else if (c == '"') {
            is_quoted = !is_quoted;
        } else {
            buffer_add_char(&value, c);
        }
    }
    return span_trim(arena_take(arena, &value));
}

/* A key of [core], for the main worktree. Sparse checkout moves some to config.worktree. */
static struct span core_setting(struct arena *arena, const char *git_directory, const char *key) {
    static const char *const files[] = {"config", "config.worktree"};
    struct span value = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        bool is_in_core = false;
        for (struct span rest = read_git_file(arena, git_directory, files[i]); rest.size;) {
            struct span line = span_trim(span_take_until(&rest, '\n'));
            if (span_starts(line, "[")) {
                is_in_core = span_is_ignoring_case(span_take_until(&line, ']'), "[core");
            }
            if (is_in_core && span_is_ignoring_case(span_trim(span_take_until(&line, '=')), key)) {
                value = config_value(arena, line);
            }
        }
    }
    return value;
}

static bool is_same(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

/* The git directory that a linked worktree shares, or NULL for any other checkout. The repository
 * must know the worktree, or a forged .git file could make any folder the project. One that was
 * moved by hand is known by a path that no longer exists. */
static const char *shared_git_directory(struct arena *arena, const char *checkout,
                                        const char *own) {
    const char *shared = follow(arena, own, "commondir", "");
    if (!shared || !is_same(path_parent(arena, own), path_join(arena, shared, "worktrees"))) {
        return NULL;
    }
    const char *registered = follow(arena, own, "gitdir", "");
    return !registered || is_same(path_parent(arena, registered), checkout) ? shared : NULL;
}

/* NULL when none is known. A submodule's config names it, place_note_main_worktree may have, and a
 * bare repository may have a .git file beside it. Each counts only if it points back. */
static const char *main_worktree(struct arena *arena, const char *shared) {
    const char *parent = path_parent(arena, shared);
    if (is_same(path_name(shared), ".git")) {
        return parent;
    }
    const char *named = arena_copy(arena, core_setting(arena, shared, "worktree"));
    const char *candidates[] = {path_real(arena, path_join(arena, shared, named)),
                                follow(arena, shared, main_note, ""), parent};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (is_same(follow(arena, candidates[i], ".git", "gitdir: "), shared)) {
            return candidates[i];
        }
    }
    return NULL;
}

static bool has_entry(struct arena *arena, const char *folder, const char *name) {
    return path_exists(path_join(arena, folder, name));
}

/* For a checkout whose .git is a file that names `own`. */
static void find_root(struct place *place, const char *own) {
    struct arena *arena = &place->arena;
    const char *shared = shared_git_directory(arena, place->checkout, own);
    const char *main = main_worktree(arena, shared ? shared : own);
    if (!shared && !main && span_is(core_setting(arena, own, "bare"), "false")) {
        /* Made with --separate-git-dir. Until the main worktree has a store, it joins the linked
         * ones, which cannot know of it. */
        place->needs_note = true;
        shared = own;
        bool has_others = has_entry(arena, own, "worktrees") || has_entry(arena, own, ".reflect");
        main =
            has_others && !has_entry(arena, place->checkout, ".reflect") ? NULL : place->checkout;
    }
    if (shared || is_same(main, place->checkout)) {
        place->git_directory = shared ? shared : own;
        place->root_is_bare = !main;
        place->root = main ? main : place->git_directory;
    }
}

void place_note_main_worktree(struct place *place) {
    if (place->needs_note && !place->root_is_bare) {
        place->needs_note = false;
        struct arena arena = {0};
        struct error ignored; /* the next process tries again */
        const char *note = path_join(&arena, place->git_directory, main_note);
        const char *folder = path_parent(&arena, note);
        if (folder && folder_make(folder, S_IRWXU, &ignored) == SQLITE_OK) {
            file_replace(note, span_of(place->root), &ignored);
        }
        arena_free(&arena);
    }
}

/* An empty .git, as sandboxes leave behind, makes no repository. */
const char *checkout_above(struct arena *arena, const char *folder, const char **git_directory) {
    for (struct stat status; folder; folder = folder_above(arena, folder)) {
        if (!has_marker(arena, folder, ".git", &status)) {
            continue;
        }
        if (S_ISDIR(status.st_mode) && has_entry(arena, folder, ".git/HEAD")) {
            *git_directory = path_join(arena, folder, ".git");
            return folder;
        }
        if (span_starts(read_git_file(arena, folder, ".git"), "gitdir: ")) {
            *git_directory = follow(arena, folder, ".git", "gitdir: ");
            return folder;
        }
    }
    return NULL;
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
    const char *own = NULL;
    place->checkout = place->root = checkout_above(&place->arena, place->start, &own);
    place->is_in_git = place->checkout != NULL;
    if (!place->is_in_git) {
        place->checkout = place->root = find_marked_folder(&place->arena, place->start);
    } else if (is_same(own, path_join(&place->arena, place->checkout, ".git"))) {
        place->git_directory = own;
    } else if (own) {
        find_root(place, own);
    }
    return place->arena.failed ? error_no_memory(error) : SQLITE_OK;
}

void place_free(struct place *place) {
    arena_free(&place->arena);
    *place = (struct place){0};
}
