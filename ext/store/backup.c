#include "store/backup.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads through a second connection, since one that is writing cannot be copied. */
static int copy_database(const char *from, const char *to, struct error *error) {
    sqlite3 *source = NULL;
    sqlite3 *copy = NULL;
    int code = sqlite3_open_v2(from, &source, SQLITE_OPEN_READONLY, NULL);
    if (code == SQLITE_OK) {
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

int backup_beside(sqlite3 *db, const char *label, struct error *error) {
    const char *path = sqlite3_db_filename(db, "main");
    if (!path || !*path) {
        return SQLITE_OK;
    }
    struct buffer part = {0};
    struct buffer name = {0};
    buffer_printf(&part, "%s.partial", path);
    buffer_printf(&name, "%s.%s", path, label);
    size_t plain_size = name.size;
    struct stat status;
    for (int number = 2; !name.failed && lstat(name.data, &status) == 0; number++) {
        buffer_truncate(&name, plain_size);
        buffer_printf(&name, ".%d", number);
    }
    int code = part.failed || name.failed ? error_no_memory(error)
                                          : copy_atomically(path, part.data, name.data, error);
    if (code != SQLITE_OK) {
        error_set(error, code, "cannot write the backup %s before migrating: %s",
                  buffer_text(&name), error->message);
    }
    buffer_free(&part);
    buffer_free(&name);
    return code;
}
