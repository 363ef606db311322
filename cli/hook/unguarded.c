#include "hook/unguarded.h"

#include "base/unguarded.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Someone may copy another store over this one, so the file is believed only for a while. */
enum { BELIEVED_SECONDS = 600 };

static bool is_unguarded(const char *store) {
    if (!store || access(store, F_OK) != 0) {
        return true;
    }
    char path[PATH_MAX];
    struct stat mark;
    return snprintf(path, sizeof path, "%s" UNGUARDED_SUFFIX, store) < (int)sizeof path &&
           stat(path, &mark) == 0 && time(NULL) - mark.st_mtime < BELIEVED_SECONDS;
}

bool nothing_is_guarded(const struct workspace *workspace) {
    return is_unguarded(workspace->place.store) && is_unguarded(workspace->place.personal_store);
}

static void mark(struct workspace *workspace) {
    struct variables none = {0};
    struct error ignored; /* the next event looks again */
    workspace_script(workspace, ACCESS_TOUCH, "sql/hook/unguarded.sql", &none, NULL, &ignored);
    variables_free(&none);
}

void note_if_unguarded(struct workspace *workspace) {
    if (!is_unguarded(workspace->place.store)) {
        mark(workspace);
    }
    struct error ignored;
    if (!is_unguarded(workspace->place.personal_store) &&
        workspace_choose_personal(workspace, &ignored) == SQLITE_OK) {
        mark(workspace);
    }
}
