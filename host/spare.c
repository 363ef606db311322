#include "host/spare.h"

#include "base/unguarded.h"
#include "host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OWNER_ONLY = 0700, PIECE_SIZE = 64 * 1024 };

const char *spare_path(struct arena *arena, const struct place *place) {
    if (!place->git_directory || !place->store_is_in_project || place->root_is_bare ||
        !path_is_below(place->store, place->root)) {
        return NULL;
    }
    return arena_printf(arena, "%s/reflect%s.spare", place->git_directory,
                        place->store + strlen(place->root));
}

bool spare_is_linked(const struct place *place) {
    struct arena arena = {0};
    bool is_linked = path_is_same_file(spare_path(&arena, place), place->store);
    arena_free(&arena);
    return is_linked;
}

bool spare_link(const struct place *place) {
    struct arena arena = {0};
    struct error ignored;
    const char *spare = spare_path(&arena, place);
    const char *folder = path_parent(&arena, spare);
    bool is_linked = path_is_same_file(spare, place->store);
    if (folder && !is_linked && path_exists(place->store)) {
        (void)unlink(spare); /* of an earlier store, and perhaps with words since forgotten */
        is_linked = folder_make(folder, OWNER_ONLY, &ignored) == SQLITE_OK &&
                    (link(place->store, spare) == 0 || errno == EEXIST);
    }
    arena_free(&arena);
    return is_linked;
}

bool spare_is_needed(const struct place *place) {
    struct arena arena = {0};
    struct stat status;
    const char *spare = path_exists(place->store) ? NULL : spare_path(&arena, place);
    bool is_needed = spare && stat(spare, &status) == 0 && status.st_nlink == 1;
    arena_free(&arena);
    return is_needed;
}

/* False with errno set. */
static bool copy_file(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    char piece[PIECE_SIZE];
    ssize_t size = -1;
    while (target >= 0 && (size = read(source, piece, sizeof piece)) > 0 &&
           file_write_all(target, (struct span){piece, (size_t)size})) {
    }
    bool is_copied = size == 0 && fsync(target) == 0;
    int cause = errno;
    if (source >= 0) {
        close(source);
    }
    if (target >= 0) {
        close(target);
    }
    errno = cause;
    return is_copied;
}

/* A copy and not a link: a process that still has the deleted store open must see that it is gone,
 * or two logs would serve one file. */
static int restore_locked(const struct place *place, const char *spare, const char *partial,
                          struct error *error) {
    int code = place_prepare_store(place, error);
    if (code == SQLITE_OK && !(copy_file(spare, partial) && link(partial, place->store) == 0)) {
        code = error_set(error, SQLITE_CANTOPEN, "cannot restore the deleted store %s from %s: %s",
                         place->store, spare, strerror(errno));
    }
    if (code != SQLITE_OK || rename(partial, spare) != 0) {
        (void)unlink(partial);
    }
    return code;
}

int spare_restore(const struct place *place, struct error *error) {
    struct arena arena = {0};
    const char *spare = spare_path(&arena, place);
    const char *partial = spare ? arena_printf(&arena, "%s.partial", spare) : NULL;
    const char *index = arena_printf(&arena, "%s-shm", place->store);
    const char *marker = arena_printf(&arena, "%s" UNGUARDED_SUFFIX, place->store);
    bool is_named = partial && index && marker;
    int code = is_named ? SQLITE_OK : error_no_memory(error);
    int lock = folder_lock(path_parent(&arena, spare));
    if (is_named && spare_is_needed(place)) {
        (void)unlink(index); /* as in store_create_file */
        (void)unlink(marker);
        (void)unlink(partial);
        code = restore_locked(place, spare, partial, error);
    }
    folder_unlock(lock);
    arena_free(&arena);
    return code;
}
