#include "host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *home_folder(struct arena *arena) {
    const char *home = environment_value("HOME");
    if (home && home[0] == '/') {
        return home;
    }
    const struct passwd *account = getpwuid(getuid());
    return account ? arena_copy(arena, span_of(account->pw_dir)) : NULL;
}

const char *xdg_folder(struct arena *arena, const char *variable, const char *under_home) {
    const char *folder = environment_value(variable);
    return folder && folder[0] == '/' ? folder : path_join(arena, home_folder(arena), under_home);
}

const char *path_join(struct arena *arena, const char *folder, const char *path) {
    if (!path || path[0] == '/') {
        return path;
    }
    if (!folder) {
        return NULL;
    }
    size_t head = strlen(folder) - span_ends(span_of(folder), "/");
    size_t tail = strlen(path) + 1;
    char *joined = arena_alloc(arena, head + 1 + tail);
    if (joined) {
        memcpy(joined, folder, head + 1);
        joined[head] = '/';
        memcpy(joined + head + 1, path, tail);
    }
    return joined;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_parent(struct arena *arena, const char *path) {
    if (!path) {
        return NULL;
    }
    size_t size = (size_t)(path_name(path) - path);
    return size <= 1 ? "/" : arena_copy(arena, (struct span){path, size - 1});
}

bool path_is_below(const char *path, const char *folder) {
    struct span rest = span_of(path);
    return path && folder && span_take(&rest, folder) &&
           (span_ends(span_of(folder), "/") || span_take(&rest, "/")) && rest.size;
}

bool path_is_in_worktree(const char *path, const char *folder) {
    if (!path_is_below(path, folder)) {
        return false;
    }
    for (struct span rest = span_of(path + strlen(folder)); rest.size;) {
        if (span_is_ignoring_case(span_take_until(&rest, '/'), ".git")) {
            return false;
        }
    }
    return true;
}

bool path_exists(const char *path) {
    return path && access(path, F_OK) == 0;
}

bool path_is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

const char *path_real(struct arena *arena, const char *path) {
    char real[PATH_MAX];
    return path && realpath(path, real) ? arena_copy(arena, span_of(real)) : NULL;
}

struct resolved_path path_resolve(struct arena *arena, const char *folder, const char *path) {
    struct span rest = span_of(path);
    if (!path || rest.size >= PATH_MAX) {
        return (struct resolved_path){0};
    }
    struct resolved_path result = {.path = path[0] == '/' ? "/" : folder};
    while (rest.size && result.path) {
        struct span part = span_take_until(&rest, '/');
        struct stat status;
        if (span_is(part, "..")) {
            result.path = path_parent(arena, result.path);
        } else if (part.size && !span_is(part, ".")) {
            result.path = path_join(arena, result.path, arena_copy(arena, part));
            if (result.path && lstat(result.path, &status) == 0 && S_ISLNK(status.st_mode)) {
                result = (struct resolved_path){path_real(arena, result.path), true};
            }
        }
    }
    return result;
}

static int refuse_reading(const char *path, struct error *error) {
    int code = errno == ENOENT || errno == ENOTDIR ? SQLITE_NOTFOUND : SQLITE_CANTOPEN;
    return error_set(error, code, "cannot read %s: %s", path, strerror(errno));
}

/* The size is only a guess, since the file may be growing. */
static int read_to_end(int descriptor, const char *path, size_t size, size_t limit,
                       struct buffer *out, struct error *error) {
    for (size_t total = 0; size <= limit; size = total) {
        if (!buffer_reserve(out, size - total + 1)) {
            return error_no_memory(error);
        }
        ssize_t count = read(descriptor, out->data + out->size, out->capacity - out->size - 1);
        if (count <= 0) {
            return count == 0 ? SQLITE_OK : refuse_reading(path, error);
        }
        total += (size_t)count;
        out->size += (size_t)count;
        out->data[out->size] = '\0';
    }
    return error_set(error, SQLITE_TOOBIG, "%s: larger than the limit of %zu KB", path,
                     limit / 1024);
}

int file_read(const char *path, size_t limit, struct buffer *out, struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return refuse_reading(path, error);
    }
    if (!S_ISREG(status.st_mode)) {
        return error_set(error, SQLITE_CANTOPEN, "cannot read %s: not a regular file", path);
    }
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        return refuse_reading(path, error);
    }
    int code = read_to_end(descriptor, path, (size_t)status.st_size, limit, out, error);
    close(descriptor);
    return code;
}

bool file_write_all(int descriptor, struct span bytes) {
    while (bytes.size) {
        ssize_t count = write(descriptor, bytes.data, bytes.size);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        bytes = span_from(bytes, count < 0 ? 0 : (size_t)count);
    }
    return true;
}

int file_replace(const char *path, struct span bytes, struct error *error) {
    char *partial = sqlite3_mprintf("%s.partial-%d", path, (int)getpid());
    if (!partial) {
        return error_no_memory(error);
    }
    (void)unlink(partial);
    struct stat old;
    int file = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool is_written = file >= 0 &&
                      (stat(path, &old) != 0 || fchmod(file, old.st_mode & 0777) == 0) &&
                      file_write_all(file, bytes) && fsync(file) == 0 && rename(partial, path) == 0;
    int code = SQLITE_OK;
    if (!is_written) {
        code = error_set(error, SQLITE_ERROR, "cannot write %s: %s", path, strerror(errno));
        (void)unlink(partial);
    }
    if (file >= 0) {
        close(file);
    }
    sqlite3_free(partial);
    return code;
}

int folder_make(const char *path, unsigned mode, struct error *error) {
    if (mkdir(path, (mode_t)mode) == 0 || errno == EEXIST) {
        return SQLITE_OK;
    }
    if (errno == ENOENT && path[0] == '/') {
        struct arena arena = {0};
        const char *parent = path_parent(&arena, path);
        int code = parent ? folder_make(parent, mode, error) : error_no_memory(error);
        arena_free(&arena);
        if (code != SQLITE_OK || mkdir(path, (mode_t)mode) == 0 || errno == EEXIST) {
            return code;
        }
    }
    return error_set(error, SQLITE_CANTOPEN, "cannot create the folder %s: %s", path,
                     strerror(errno));
}

int folder_lock(const char *path) {
    int folder = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0 && flock(folder, LOCK_EX) != 0) {
        close(folder);
        return -1;
    }
    return folder;
}

void folder_unlock(int lock) {
    if (lock >= 0) {
        close(lock);
    }
}
