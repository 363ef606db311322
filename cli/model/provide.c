#include "model/provide.h"

#include "embed/embed.h"
#include "embed/model_file.h"
#include "model/download.h"
#include "model/sha256.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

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
    struct model_file file = {.path = sqlite3_mprintf("%s", path)};
    struct error ignored;
    char digest[SHA256_TEXT_SIZE] = "";
    if (file.path && model_file_map(&file, &ignored) == SQLITE_OK &&
        file.bytes.size == published->size) {
        sha256_text(file.bytes, digest);
    }
    model_file_free(&file);
    return strcmp(digest, published->sha256) == 0;
}

/* From sqlite3_malloc. */
static char *url_of(const struct published_file *published) {
    const char *chosen = getenv("HF_ENDPOINT");
    struct span endpoint = span_of(chosen && *chosen ? chosen : "https://huggingface.co");
    while (span_ends(endpoint, "/")) {
        endpoint.size--;
    }
    return sqlite3_mprintf("%.*s/sentence-transformers/" EMBED_MODEL_NAME "/resolve/main/%s",
                           SPAN_FORMAT(endpoint), published->name);
}

static int fetch(const struct published_file *published, const char *url, const char *path,
                 struct error *error) {
    unlink(path); /* left by a run that was killed */
    FILE *out = fopen(path, "wbx");
    if (!out) {
        return cannot("write", path, error);
    }
    int code = download_run(&(struct download){url, published->name, published->size, out}, error);
    if (code == SQLITE_OK && (fflush(out) != 0 || fsync(fileno(out)) != 0)) {
        code = cannot("write", path, error);
    }
    (void)fclose(out);
    if (code == SQLITE_OK && !is_sound(published, path)) {
        code = error_set(error, SQLITE_ERROR, "its SHA-256 is not %s", published->sha256);
    }
    if (code != SQLITE_OK) {
        error_set(error, code, "cannot download %s: %s", url, error->message);
    }
    return code;
}

/* Only a checked file gets the real name, and a process that has the old one mapped keeps it. */
static int replace(const struct published_file *published, const char *path, struct error *error) {
    char *url = url_of(published);
    char *partial = sqlite3_mprintf("%s.part", path);
    int code = url && partial ? fetch(published, url, partial, error) : error_no_memory(error);
    if (code == SQLITE_OK && rename(partial, path) != 0) {
        code = cannot("replace", path, error);
    }
    if (code != SQLITE_OK && partial) {
        unlink(partial);
    }
    sqlite3_free(partial);
    sqlite3_free(url);
    return code;
}

static int provide_file(const char *folder, const struct published_file *published,
                        enum provision *done, struct error *error) {
    char *path = sqlite3_mprintf("%s/%s", folder, published->name);
    if (!path) {
        return error_no_memory(error);
    }
    int code = SQLITE_OK;
    *done = PROVISION_SOUND;
    if (!is_sound(published, path)) {
        *done = access(path, F_OK) == 0 ? PROVISION_REPAIRED : PROVISION_DOWNLOADED;
        code = replace(published, path, error);
    }
    sqlite3_free(path);
    return code;
}

/* Parents are private, as the XDG specification asks: one of them may later hold a store. */
static int make_folders(const char *folder, struct error *error) {
    char path[PATH_MAX];
    size_t size = strlen(folder);
    if (size >= sizeof path) {
        return error_set(error, SQLITE_ERROR, "the path of the model's folder is too long");
    }
    for (size_t end = 1; end <= size; end++) {
        if (end == size || folder[end] == '/') {
            memcpy(path, folder, end);
            path[end] = '\0';
            if (mkdir(path, end == size ? 0777 : 0700) != 0 && errno != EEXIST) {
                return cannot("create", path, error);
            }
        }
    }
    return SQLITE_OK;
}

int provide_model(const char *folder, enum provision done[PUBLISHED_FILES], struct error *error) {
    int code = make_folders(folder, error);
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
        code = provide_file(folder, &published_files[i], &done[i], error);
    }
    close(lock);
    return code;
}
