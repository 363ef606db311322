#include "agents/changes.h"

#include "host/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int changes_open(struct changes *changes, const char *path, struct change **change,
                 struct error *error) {
    const char *target = path_resolve(changes->arena, "/", path).path;
    if (!target) {
        return error_set(error, SQLITE_CANTOPEN, "%s is behind a broken symbolic link", path);
    }
    if (changes->boundary && !path_is_in_worktree(target, changes->boundary)) {
        return error_set(error, SQLITE_PERM, "a symbolic link leads %s out of the project, to %s",
                         path, target);
    }
    for (*change = changes->files; *change < changes->files + changes->count; ++*change) {
        if (strcmp((*change)->target, target) == 0) {
            return SQLITE_OK;
        }
    }
    changes->count++;
    struct stat status;
    **change = (struct change){.path = path, .target = target};
    (*change)->is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    int code = file_read(path, LARGEST_SETTINGS, &(*change)->before, error);
    (*change)->exists = code == SQLITE_OK;
    buffer_add(&(*change)->after, buffer_span(&(*change)->before));
    if ((*change)->after.failed) {
        return error_no_memory(error);
    }
    return code == SQLITE_NOTFOUND ? SQLITE_OK : code;
}

enum change_kind change_kind(const struct change *change) {
    if (span_same(buffer_span(&change->before), buffer_span(&change->after))) {
        return CHANGE_NOTHING;
    }
    if (!change->exists) {
        return CHANGE_CREATE;
    }
    return change->after.size || change->is_link ? CHANGE_UPDATE : CHANGE_REMOVE;
}

static int refuse_writing(const struct change *change, struct error *error) {
    return error_set(error, SQLITE_IOERR, "cannot write %s: %s", change->path, strerror(errno));
}

/* A project's new file is for the team to read, and the user's is private. */
static bool set_permissions(int descriptor, const struct change *change, bool is_shared) {
    struct stat status;
    if (stat(change->target, &status) == 0) {
        /* Only root can give a file away, and root is who would otherwise take it over. */
        bool has_owner = fchown(descriptor, status.st_uid, status.st_gid) == 0 || geteuid() != 0;
        return has_owner && fchmod(descriptor, status.st_mode & 07777) == 0;
    }
    mode_t mask = umask(0);
    umask(mask);
    return fchmod(descriptor, (is_shared ? 0666 : 0600) & ~mask) == 0;
}

static int stage(struct changes *changes, struct change *change, struct error *error) {
    struct arena *arena = changes->arena;
    const char *folder = path_parent(arena, change->target);
    char *temporary = arena_copy(arena, span_of(path_join(arena, folder, ".reflect-XXXXXX")));
    bool is_shared = changes->boundary != NULL;
    int code =
        temporary ? folder_make(folder, is_shared ? 0777 : 0700, error) : error_no_memory(error);
    if (!temporary || code != SQLITE_OK) {
        return code;
    }
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        return refuse_writing(change, error);
    }
    change->temporary = temporary;
    if (!file_write_all(descriptor, buffer_span(&change->after)) ||
        !set_permissions(descriptor, change, is_shared) || fsync(descriptor) != 0) {
        code = refuse_writing(change, error);
    }
    close(descriptor);
    return code;
}

/* The agent's folder goes with its last file. */
static int remove_file(struct changes *changes, const struct change *change, struct error *error) {
    if (unlink(change->target) != 0) {
        return refuse_writing(change, error);
    }
    const char *folder = path_parent(changes->arena, change->path);
    const char *top = changes->boundary ? changes->boundary : home_folder(changes->arena);
    if (path_is_below(folder, top)) {
        (void)rmdir(folder);
    }
    return SQLITE_OK;
}

int changes_commit(struct changes *changes, struct error *error) {
    int code = SQLITE_OK;
    for (size_t i = 0; i < changes->count && code == SQLITE_OK; i++) {
        enum change_kind kind = change_kind(&changes->files[i]);
        if (kind == CHANGE_CREATE || kind == CHANGE_UPDATE) {
            code = stage(changes, &changes->files[i], error);
        }
    }
    for (size_t i = 0; i < changes->count && code == SQLITE_OK; i++) {
        struct change *change = &changes->files[i];
        if (change_kind(change) == CHANGE_REMOVE) {
            code = remove_file(changes, change, error);
        } else if (change->temporary && rename(change->temporary, change->target) != 0) {
            code = refuse_writing(change, error);
        } else {
            change->temporary = NULL;
        }
    }
    return code;
}

void changes_free(struct changes *changes) {
    for (size_t i = 0; i < changes->count; i++) {
        if (changes->files[i].temporary) {
            (void)unlink(changes->files[i].temporary);
        }
        buffer_free(&changes->files[i].before);
        buffer_free(&changes->files[i].after);
    }
    changes->count = 0;
}
