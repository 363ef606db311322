#include "hook/last_run.h"

#include "host/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *stamp_path(struct arena *arena, const struct agent *agent,
                              const struct place *place) {
    char name[128];
    sqlite3_snprintf(sizeof name, name, "reflect/last-run/%s-%llx", agent->name,
                     (unsigned long long)span_hash(span_of(place->root)));
    return path_join(arena, xdg_folder(arena, "XDG_STATE_HOME", ".local/state"), name);
}

void last_run_note(struct arena *arena, const struct agent *agent, const struct place *place,
                   bool is_borrowed) {
    const char *path = stamp_path(arena, agent, place);
    if (!path || utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) == 0) {
        return;
    }
    bool is_registered = is_borrowed;
    for (enum scope scope = SCOPE_PROJECT; scope <= SCOPE_USER; scope++) {
        is_registered |=
            path_exists(agent_file_path(arena, agent, agent->hooks_file, scope, place->checkout));
    }
    struct error ignored;
    const char *folder = path_parent(arena, path);
    if (is_registered && folder && folder_make(folder, S_IRWXU, &ignored) == SQLITE_OK) {
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (file >= 0) {
            close(file);
        }
    }
}

time_t last_run_time(struct arena *arena, const struct agent *agent, const struct place *place) {
    const char *path = stamp_path(arena, agent, place);
    struct stat status;
    return path && stat(path, &status) == 0 ? status.st_mtime : 0;
}
