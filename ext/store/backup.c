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

/* A copy left by a killed run is made anew. */
static int write_copy(const char *from, const char *to, struct error *error) {
    (void)unlink(to);
    int file = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return error_set(error, SQLITE_CANTOPEN, "%s", strerror(errno));
    }
    (void)close(file);
    return copy_database(from, to, error);
}

int backup_start(sqlite3 *db, struct buffer *copy, struct error *error) {
    const char *path = sqlite3_db_filename(db, "main");
    if (!path || !*path) {
        return SQLITE_OK;
    }
    buffer_printf(copy, "%s.partial", path);
    int code = copy->failed ? error_no_memory(error) : write_copy(path, copy->data, error);
    return code == SQLITE_OK ? code
                             : error_set(error, code, "cannot write a backup before migrating: %s",
                                         error->message);
}

int backup_keep(sqlite3 *db, const char *label, struct buffer *copy, struct error *error) {
    if (!copy->data) {
        return SQLITE_OK;
    }
    struct buffer name = {0};
    buffer_printf(&name, "%s.%s", sqlite3_db_filename(db, "main"), label);
    size_t plain_size = name.size;
    struct stat status;
    for (int number = 2; !name.failed && lstat(name.data, &status) == 0; number++) {
        buffer_truncate(&name, plain_size);
        buffer_printf(&name, ".%d", number);
    }
    if (name.failed || rename(copy->data, name.data) != 0) {
        int code = name.failed ? error_no_memory(error)
                               : error_set(error, SQLITE_IOERR, "cannot name the backup %s: %s",
                                           name.data, strerror(errno));
        buffer_free(&name);
        return code;
    }
    buffer_free(copy);
    *copy = name;
    sync_folder_of(copy->data);
    return SQLITE_OK;
}

void backup_discard(const struct buffer *copy) {
    if (copy->data) {
        (void)unlink(copy->data);
    }
}
