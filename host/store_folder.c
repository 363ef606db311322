/* Makes the store's folder and keeps the store out of git. */
#include "base/unguarded.h"
#include "host/files.h"
#include "host/place.h"

#include <fcntl.h>
#include <unistd.h>

enum { OWNER_ONLY = 0700, ORDINARY_FILE = 0666, LONGEST_GITIGNORE = 1024 * 1024 };

/* What follows the store's name in the files that are kept beside it. */
static const char *const suffixes[] = {
    "", "-wal", "-shm", "-journal", UNGUARDED_SUFFIX, ".*-backup*", ".partial*"};

static void add_rule(struct buffer *out, const char *name, const char *suffix) {
    buffer_add_char(out, '/');
    for (; *name; name++) {
        if (strchr("\\*?[ ", *name)) {
            buffer_add_char(out, '\\');
        }
        buffer_add_char(out, (char)(*name == '\n' || *name == '\r' ? '?' : *name));
    }
    buffer_printf(out, "%s\n", suffix);
}

static bool has_line(struct span text, struct span wanted) {
    while (text.size) {
        if (span_same(span_trim(span_take_until(&text, '\n')), span_trim(wanted))) {
            return true;
        }
    }
    return false;
}

/* Never through a link. A failure is no reason to lose a lesson, and if the folder cannot be
 * written, opening the store says so. */
static void write_rules(const char *path, int flags, struct span rules) {
    int descriptor =
        open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | flags, ORDINARY_FILE);
    if (descriptor < 0) {
        return;
    }
    if (!file_write_all(descriptor, rules) && (flags & O_EXCL)) {
        unlink(path); /* so that the next write tries again */
    }
    close(descriptor);
}

/* In a folder that is the user's, names the store's files and nothing else. */
static void ignore_store_alone(const char *gitignore, const char *name) {
    struct buffer old = {0};
    struct buffer rules = {0};
    struct error ignored;
    int code = file_read(gitignore, LONGEST_GITIGNORE, &old, &ignored);
    add_rule(&rules, name, "");
    bool is_listed = has_line(buffer_span(&old), buffer_span(&rules));

    buffer_truncate(&rules, 0);
    buffer_add_text(&rules, old.size && !span_ends(buffer_span(&old), "\n") ? "\n" : "");
    buffer_add_text(&rules, "# reflect's store\n");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        add_rule(&rules, name, suffixes[i]);
    }
    if (!is_listed && !rules.failed && (code == SQLITE_OK || code == SQLITE_NOTFOUND)) {
        write_rules(gitignore, code == SQLITE_OK ? O_APPEND : O_CREAT | O_EXCL,
                    buffer_span(&rules));
    }
    buffer_free(&old);
    buffer_free(&rules);
}

int place_prepare_store(const struct place *place, struct error *error) {
    struct arena arena = {0};
    const char *folder = path_parent(&arena, place->store);
    const char *gitignore = path_join(&arena, folder, ".gitignore");
    int code = gitignore ? folder_make(folder, OWNER_ONLY, error) : error_no_memory(error);
    if (gitignore && code == SQLITE_OK) {
        if (strcmp(path_name(folder), ".reflect") == 0 && strcmp(folder, place->checkout) != 0) {
            write_rules(gitignore, O_CREAT | O_EXCL, span_of("*\n"));
        } else if (place->store_is_in_project && place->is_in_git) {
            ignore_store_alone(gitignore, path_name(place->store));
        }
    }
    arena_free(&arena);
    return code;
}
