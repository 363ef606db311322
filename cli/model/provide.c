#include "model/provide.h"

#include "base/model.h"
#include "host/files.h"
#include "model/download.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sha2.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PUBLISHER "sentence-transformers"
/* The commit that has the files below. */
#define REVISION "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

/* The weights come last, so that a Makefile can take them as the sign of a whole model. */
const struct published_file published_files[PUBLISHED_FILES] = {
    {EMBED_VOCABULARY_FILE, 231508,
     "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
    {EMBED_WEIGHTS_FILE, 90868376,
     "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
};

static int cannot(const char *action, const char *path, struct error *error) {
    return error_set(error, SQLITE_ERROR, "cannot %s %s: %s", action, path, strerror(errno));
}

static bool is_sound(const struct published_file *published, const char *path) {
    struct stat status;
    char digest[SHA256_DIGEST_STRING_LENGTH];
    return stat(path, &status) == 0 && (size_t)status.st_size == published->size &&
           SHA256File(path, digest) && strcmp(digest, published->sha256) == 0;
}

/* A sound copy that Hugging Face's own tools have kept, of any revision; or NULL. */
static const char *find_cached(struct arena *arena, const struct published_file *published) {
    const char *home = environment_value("HF_HOME");
    const char *cache = environment_value("HF_HUB_CACHE");
    home = home ? home
                : path_join(arena, xdg_folder(arena, "XDG_CACHE_HOME", ".cache"), "huggingface");
    const char *folder = path_join(arena, cache ? cache : path_join(arena, home, "hub"),
                                   "models--" PUBLISHER "--" EMBED_MODEL_NAME "/snapshots");
    DIR *snapshots = folder ? opendir(folder) : NULL;
    if (!snapshots) {
        return NULL;
    }
    const char *found = NULL;
    for (const struct dirent *entry = NULL; !found && (entry = readdir(snapshots));) {
        const char *path =
            path_join(arena, path_join(arena, folder, entry->d_name), published->name);
        found = path && is_sound(published, path) ? path : NULL;
    }
    closedir(snapshots);
    return found;
}

static bool is_offline(void) {
    struct span value = span_of(environment_value("HF_HUB_OFFLINE"));
    return span_is(value, "1") || span_is_ignoring_case(value, "true") ||
           span_is_ignoring_case(value, "yes") || span_is_ignoring_case(value, "on");
}

/* Sets `source` to the last address tried. Some mirrors have only the main branch, and the hash
 * tells whether that is still the same file. */
static int download_from_hub(struct arena *arena, const struct download *download,
                             const char **source, struct error *error) {
    static const char *const revisions[] = {REVISION, "main"};
    const char *chosen = environment_value("HF_ENDPOINT");
    struct span endpoint = span_of(chosen ? chosen : "https://huggingface.co");
    while (span_ends(endpoint, "/")) {
        endpoint.size--;
    }
    if (is_offline()) {
        return error_set(error, SQLITE_ERROR,
                         "HF_HUB_OFFLINE is set, and the Hugging Face cache has no sound copy");
    }
    int code = SQLITE_NOTFOUND;
    for (size_t i = 0; i < COUNT_OF(revisions) && code == SQLITE_NOTFOUND; i++) {
        if (i) {
            (void)fputs("The pinned revision was refused; asking for the main branch.\n", stderr);
        }
        *source = arena_printf(arena, "%.*s/" PUBLISHER "/" EMBED_MODEL_NAME "/resolve/%s/%s",
                               SPAN_FORMAT(endpoint), revisions[i], download->name);
        code = arena->failed
                   ? error_no_memory(error)
                   : download_url(download, *source, environment_value("HF_TOKEN"), error);
    }
    return code;
}

static int fetch(struct arena *arena, const struct published_file *published, const char *path,
                 struct error *error) {
    unlink(path); /* left by a run that was killed */
    struct download download = {published->name, published->size, fopen(path, "wbx")};
    if (!download.out) {
        return cannot("write", path, error);
    }
    const char *cached = find_cached(arena, published);
    const char *source = cached ? cached : published->name;
    int code = cached ? download_file(&download, cached, error)
                      : download_from_hub(arena, &download, &source, error);
    if (code == SQLITE_OK && (fflush(download.out) != 0 || fsync(fileno(download.out)) != 0)) {
        code = cannot("write", path, error);
    }
    (void)fclose(download.out);
    if (code == SQLITE_OK && !is_sound(published, path)) {
        code = error_set(error, SQLITE_ERROR, "its SHA-256 is not %s", published->sha256);
    }
    return code == SQLITE_OK || arena->failed
               ? code
               : error_set(error, code, "cannot download %s: %s", source, error->message);
}

/* Only a checked file gets the real name, and a process that has the old one mapped keeps it. */
static int provide_file(struct arena *arena, const char *folder,
                        const struct published_file *published, enum provision *done,
                        struct error *error) {
    const char *path = path_join(arena, folder, published->name);
    const char *partial = arena_printf(arena, "%s/%s.part", folder, published->name);
    if (arena->failed) {
        return error_no_memory(error);
    }
    if (is_sound(published, path)) {
        *done = PROVISION_SOUND;
        return SQLITE_OK;
    }
    *done = path_exists(path) ? PROVISION_REPAIRED : PROVISION_DOWNLOADED;
    int code = fetch(arena, published, partial, error);
    if (code == SQLITE_OK && rename(partial, path) != 0) {
        code = cannot("replace", path, error);
    }
    unlink(partial);
    return code;
}

int provide_model(struct arena *arena, const char *folder, enum provision done[PUBLISHED_FILES],
                  struct error *error) {
    /* Parents are private, as the XDG specification asks: one of them may later hold a store. */
    const char *parent = path_parent(arena, folder);
    int code = parent ? folder_make(parent, 0700, error) : error_no_memory(error);
    code = code == SQLITE_OK ? folder_make(folder, 0777, error) : code;
    if (code != SQLITE_OK) {
        return code;
    }
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        return cannot("open", folder, error);
    }
    /* A file system without locks is no reason to refuse. */
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        (void)fputs("Waiting for another `reflect model` to finish.\n", stderr);
        flock(lock, LOCK_EX);
    }
    for (size_t i = 0; i < PUBLISHED_FILES && code == SQLITE_OK; i++) {
        code = provide_file(arena, folder, &published_files[i], &done[i], error);
    }
    close(lock);
    return code;
}
