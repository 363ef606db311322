#include "embed/model_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

int model_file_damaged(const struct model_file *file, struct error *error, const char *format,
                       ...) {
    char fault[256];
    va_list arguments;
    va_start(arguments, format);
    sqlite3_vsnprintf(sizeof fault, fault, format, arguments);
    va_end(arguments);
    return error_set(error, SQLITE_ERROR,
                     "the model is damaged (%.600s: %s); run `reflect model` to repair it",
                     file->path, fault);
}

static int unreadable(const struct model_file *file, struct error *error) {
    return error_set(
        error, SQLITE_ERROR, "the model %s (%.600s: %s); run `reflect model` to download it",
        errno == ENOENT ? "is missing" : "cannot be read", file->path, strerror(errno));
}

static void unmap(struct model_file *file) {
    if (file->bytes.data) {
        munmap((void *)file->bytes.data, file->bytes.size);
    }
    file->bytes = (struct span){0};
}

static int map(struct model_file *file, int descriptor, struct error *error) {
    if (fstat(descriptor, &file->status) != 0) {
        return unreadable(file, error);
    }
    if (!S_ISREG(file->status.st_mode)) {
        return model_file_damaged(file, error, "it is not a file");
    }
    size_t size = (size_t)file->status.st_size;
    if (size == 0) {
        return model_file_damaged(file, error, "it is empty");
    }
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED) {
        return unreadable(file, error);
    }
    file->bytes = (struct span){bytes, size};
    return SQLITE_OK;
}

int model_file_map(struct model_file *file, struct error *error) {
    unmap(file);
    /* Without O_NONBLOCK, a named pipe in the file's place would hang the caller. */
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return unreadable(file, error);
    }
    int code = map(file, descriptor, error);
    close(descriptor);
    return code;
}

bool model_file_is_current(const struct model_file *file) {
    const struct stat *then = &file->status;
    struct stat now;
    return stat(file->path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino && now.st_size == then->st_size &&
           now.st_mtime == then->st_mtime;
}

void model_file_free(struct model_file *file) {
    unmap(file);
    sqlite3_free(file->path);
    file->path = NULL;
}
