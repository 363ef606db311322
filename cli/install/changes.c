#include "install/changes.h"

#include "host/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int changes_open(struct changes *changes, const char *path, const char *boundary,
                 struct change **change, struct error *error) {
    const char *target = path_resolve(changes->arena, "/", path).path;
    if (!target) {
        return error_set(error, SQLITE_CANTOPEN, "%s is behind a broken symbolic link", path);
    }
    if (boundary && !path_is_in_worktree(target, boundary)) {
        return error_set(error, SQLITE_PERM, "a symbolic link leads %s out of the project, to %s",
                         path, target);
    }
    struct change **link = &changes->first;
    for (; *link; link = &(*link)->next) {
        if (strcmp((*link)->target, target) == 0) {
            *change = *link;
            return SQLITE_OK;
        }
    }
    *change = *link = arena_alloc(changes->arena, sizeof **link);
    if (!*change) {
        return error_no_memory(error);
    }
    struct stat status;
    **change = (struct change){.path = path, .target = target, .boundary = boundary};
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

static bool set_permissions(int descriptor, const struct change *change) {
    struct stat status;
    if (stat(change->target, &status) == 0) {
        /* Only root can give a file away, and root is who would otherwise take it over. */
        bool has_owner = fchown(descriptor, status.st_uid, status.st_gid) == 0 || geteuid() != 0;
        return has_owner && fchmod(descriptor, status.st_mode & 07777) == 0;
    }
    mode_t mask = umask(0);
    umask(mask);
    mode_t mode = change->is_shared ? 0666 : 0600;
    return fchmod(descriptor, (change->is_program ? 0777 : mode) & ~mask) == 0;
}

static int stage(struct changes *changes, struct change *change, struct error *error) {
    struct arena *arena = changes->arena;
    const char *folder = path_parent(arena, change->target);
    char *temporary = arena_copy(arena, span_of(path_join(arena, folder, ".reflect-XXXXXX")));
    int code = temporary ? folder_make(folder, change->is_shared ? 0777 : 0700, error)
                         : error_no_memory(error);
    if (!temporary || code != SQLITE_OK) {
        return code;
    }
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        return refuse_writing(change, error);
    }
    change->temporary = temporary;
    if (!file_write_all(descriptor, buffer_span(&change->after)) ||
        !set_permissions(descriptor, change) || fsync(descriptor) != 0) {
        code = refuse_writing(change, error);
    }
    close(descriptor);
    return code;
}

/* The agent's folders go with their last file. */
static int remove_file(struct changes *changes, const struct change *change, struct error *error) {
    if (unlink(change->target) != 0) {
        return refuse_writing(change, error);
    }
    const char *folder = path_parent(changes->arena, change->path);
    const char *top = change->boundary ? change->boundary : home_folder(changes->arena);
    while (path_is_below(folder, top) && rmdir(folder) == 0) {
        folder = path_parent(changes->arena, folder);
    }
    return SQLITE_OK;
}

/* A running agent rewrites its own settings at any time. Reading a large file takes a while, so a
 * second look at its status follows. */
static bool is_as_read(const struct change *change) {
    struct stat before = {0};
    struct stat after = {0};
    struct buffer text = {0};
    struct error ignored;
    (void)stat(change->target, &before);
    bool exists = file_read(change->target, LARGEST_SETTINGS, &text, &ignored) == SQLITE_OK;
    bool is_same =
        exists == change->exists && span_same(buffer_span(&text), buffer_span(&change->before));
    buffer_free(&text);
    (void)stat(change->target, &after);
    return is_same && before.st_ino == after.st_ino && before.st_size == after.st_size;
}

static int put_in_place(struct changes *changes, struct change *change, struct error *error) {
    if (!is_as_read(change)) {
        return error_set(error, SQLITE_BUSY, "%s keeps changing: close the agent and try again",
                         change->path);
    }
    if (!change->temporary) {
        return remove_file(changes, change, error);
    }
    if (rename(change->temporary, change->target) != 0) {
        return refuse_writing(change, error);
    }
    change->temporary = NULL;
    return SQLITE_OK;
}

int changes_commit(struct changes *changes, struct error *error) {
    int code = SQLITE_OK;
    for (struct change *each = changes->first; each && code == SQLITE_OK; each = each->next) {
        enum change_kind kind = change_kind(each);
        if (kind == CHANGE_CREATE || kind == CHANGE_UPDATE) {
            code = stage(changes, each, error);
        }
    }
    for (struct change *each = changes->first; each && code == SQLITE_OK; each = each->next) {
        if (change_kind(each) != CHANGE_NOTHING) {
            code = put_in_place(changes, each, error);
        }
    }
    return code;
}

void changes_free(struct changes *changes) {
    for (struct change *each = changes->first; each; each = each->next) {
        if (each->temporary) {
            (void)unlink(each->temporary);
        }
        buffer_free(&each->before);
        buffer_free(&each->after);
    }
    changes->first = NULL;
}
