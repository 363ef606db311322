#include "store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000 };

/* Reads through a second connection, since one that is writing cannot be copied. */
static int copy_database(const char *from, const char *to, struct error *error) {
    sqlite3 *source = NULL;
    sqlite3 *copy = NULL;
    int code = sqlite3_open_v2(from, &source, SQLITE_OPEN_READONLY, NULL);
    if (code == SQLITE_OK) {
        sqlite3_busy_timeout(source, PATIENCE_MS);
        code = sqlite3_open_v2(to, &copy, SQLITE_OPEN_READWRITE, NULL);
    }
    if (code == SQLITE_OK) {
        sqlite3_backup *backup = sqlite3_backup_init(copy, "main", source, "main");
        code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
        sqlite3_backup_finish(backup);
    }
    sqlite3_close(copy);
    sqlite3_close(source);
    return code == SQLITE_DONE ? SQLITE_OK : error_set(error, code, "%s", sqlite3_errstr(code));
}

/* So that the new name outlives a power cut. Some file systems cannot, which is no reason to stop.
 */
static void sync_folder_of(char *path) {
    char *slash = strrchr(path, '/');
    if (!slash) {
        return;
    }
    *slash = '\0';
    int folder = open(slash == path ? "/" : path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    *slash = '/';
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
}

/* The copy gets its name only when whole. A part left by a killed run is made anew. */
static int copy_atomically(const char *from, const char *part, const char *to,
                           struct error *error) {
    (void)unlink(part);
    int file = open(part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return error_set(error, SQLITE_CANTOPEN, "%s", strerror(errno));
    }
    (void)close(file);
    int code = copy_database(from, part, error);
    if (code == SQLITE_OK && rename(part, to) != 0) {
        code = error_set(error, SQLITE_IOERR, "%s", strerror(errno));
    }
    if (code != SQLITE_OK) {
        (void)unlink(part);
    }
    return code;
}

int backup_beside(sqlite3 *db, const char *label, struct buffer *name, struct error *error) {
    const char *path = sqlite3_db_filename(db, "main");
    if (!path || !*path) {
        return SQLITE_OK;
    }
    struct buffer part = {0};
    buffer_printf(&part, "%s.partial", path);
    buffer_printf(name, "%s.%s", path, label);
    size_t plain_size = name->size;
    struct stat status;
    for (int number = 2; !name->failed && lstat(name->data, &status) == 0; number++) {
        buffer_truncate(name, plain_size);
        buffer_printf(name, ".%d", number);
    }
    int code = part.failed || name->failed ? error_no_memory(error)
                                           : copy_atomically(path, part.data, name->data, error);
    if (code == SQLITE_OK) {
        sync_folder_of(name->data);
    } else {
        error_set(error, code, "cannot write the backup %s before migrating: %s", buffer_text(name),
                  error->message);
        buffer_free(name);
    }
    buffer_free(&part);
    return code;
}

void backup_discard(const struct buffer *name) {
    if (name->data) {
        (void)unlink(name->data);
    }
}
