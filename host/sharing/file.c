/* The route through git: a file of facts in the checkout, which only ever gains lines. */
#include "host/sharing/peer.h"

#include "host/files.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { FOLDER_MODE = 0777 };

/* The name comes with a clone, so it must not lead to a file that is there for something else. */
int shared_file_path(const struct place *place, struct arena *arena, const char *name,
                     const char **path, struct error *error) {
    const char *found = path_resolve(arena, place->checkout, name).path;
    struct span text = span_of(found);
    if (!found || !path_is_in_worktree(found, place->checkout) ||
        !(span_ends(text, ".jsonl") || span_ends(text, ".ndjson"))) {
        return error_set(error, SQLITE_ERROR,
                         "the shared file must be in the checkout and end in .jsonl, unlike %.200s",
                         name);
    }
    *path = found;
    return SQLITE_OK;
}

static void take_stamp(struct arena *arena, struct file_state *file) {
    struct stat status = {0};
    file->size = stat(file->path, &status) == 0 ? status.st_size : -1;
#ifdef __APPLE__
    struct timespec changed = status.st_ctimespec;
#else
    struct timespec changed = status.st_ctim;
#endif
    file->stamp =
        arena_printf(arena, "%" PRId64 " %" PRIu64 " %" PRId64 ".%09ld", file->size,
                     (uint64_t)status.st_ino, (int64_t)changed.tv_sec, (long)changed.tv_nsec);
    file->stamp = file->stamp ? file->stamp : "";
}

static int find_file(struct peer *peer, struct file_state *file, struct error *error) {
    const char *name = peer->workspace->config.share_file;
    *file = (struct file_state){.size = -1};
    return name ? shared_file_path(&peer->workspace->place, &peer->variables.arena, name,
                                   &file->path, error)
                : SQLITE_OK;
}

int shared_file_look(struct peer *peer, struct file_state *file, struct error *error) {
    int code = find_file(peer, file, error);
    if (!file->path) {
        return code;
    }
    take_stamp(&peer->variables.arena, file);
    code = peer_load(peer, file->path, error);
    file->has_changed = !span_is(variables_text(&peer->variables, "position"), file->stamp);
    return code;
}

static int read_file(const struct file_state *file, struct buffer *text, struct error *error) {
    return file->size < 0 ? SQLITE_OK : file_read(file->path, SHARING_LARGEST_FILE, text, error);
}

int shared_file_merge(struct peer *peer, const struct file_state *file, struct error *error) {
    if (!file->has_changed) {
        return SQLITE_OK;
    }
    /* Another branch's file may lack anything. */
    variables_set_null(&peer->variables, "sent");
    variables_set_text(&peer->variables, "position", span_of(file->stamp));
    struct buffer text = {0};
    int code = read_file(file, &text, error);
    code = code == SQLITE_OK ? peer_merge(peer, buffer_span(&text), error) : code;
    buffer_free(&text);
    return code == SQLITE_OK ? peer_save(peer, error) : code;
}

/* Git and editors take no lock of ours. */
static int replace_if_same(struct peer *peer, struct file_state *file, struct span text,
                           struct error *error) {
    const char *seen = file->stamp;
    take_stamp(&peer->variables.arena, file);
    if (strcmp(seen, file->stamp) != 0) {
        return error_set(error, SQLITE_BUSY, "it changed meanwhile; run 'reflect sync'");
    }
    int code = file_replace(file->path, text, error);
    take_stamp(&peer->variables.arena, file);
    return code;
}

/* Appends how many lines are new, and then all the lines; or nothing when they would not change. */
static int next_lines(struct peer *peer, const struct file_state *file, struct span unsent,
                      struct buffer *after, struct error *error) {
    struct buffer before = {0};
    int code = read_file(file, &before, error);
    variables_set_text(&peer->variables, "text", buffer_span(&before));
    variables_set_text(&peer->variables, "unsent", unsent);
    if (code == SQLITE_OK) {
        code = peer_collect(peer, "sql/sharing/peer/file.sql", after, error);
    }
    buffer_free(&before);
    return code;
}

bool shared_file_has_erased_text(struct peer *peer, const struct file_state *file) {
    struct buffer after = {0};
    struct error ignored;
    bool would_lose_lines = path_exists(peer->workspace->place.store) &&
                            next_lines(peer, file, span_of(""), &after, &ignored) == SQLITE_OK &&
                            after.size;
    buffer_free(&after);
    return would_lose_lines;
}

static int add_lines(struct peer *peer, struct file_state *file, struct span unsent,
                     struct error *error) {
    struct buffer after = {0};
    int code = next_lines(peer, file, unsent, &after, error);
    struct span lines = buffer_span(&after);
    if (code == SQLITE_OK && span_take_int(&lines, &peer->given)) {
        code = replace_if_same(peer, file, span_from(lines, 1), error);
    }
    buffer_free(&after);
    return code;
}

static int write_file(struct peer *peer, struct file_state *file, struct error *error) {
    struct buffer unsent = {0};
    int64_t change = 0;
    int code = peer_unsent(peer, &unsent, &change, error);
    if (code == SQLITE_OK && unsent.size) {
        code = add_lines(peer, file, buffer_span(&unsent), error);
    }
    buffer_free(&unsent);
    variables_set_int(&peer->variables, "sent", change);
    variables_set_text(&peer->variables, "position", span_of(file->stamp));
    return code == SQLITE_OK ? peer_save(peer, error) : code;
}

int shared_file_sync(struct peer *peer, bool writes, struct error *error) {
    struct file_state file;
    int code = find_file(peer, &file, error);
    if (!file.path) {
        return code;
    }
    const char *folder = path_parent(&peer->variables.arena, file.path);
    struct error cause;
    code = folder ? code : error_no_memory(&cause);
    code = folder && writes ? folder_make(folder, FOLDER_MODE, &cause) : code;
    /* The folder is locked, since the file is replaced. Making a store takes the same lock on the
     * store's folder, which may be this one. */
    const char *store = peer->workspace->place.store;
    bool is_held_later = !path_exists(store) &&
                         path_is_same_file(folder, path_parent(&peer->variables.arena, store));
    int lock = is_held_later ? -1 : folder_lock(folder);
    code = code == SQLITE_OK ? shared_file_look(peer, &file, &cause) : code;
    code = code == SQLITE_OK ? shared_file_merge(peer, &file, &cause) : code;
    code = code == SQLITE_OK && writes ? write_file(peer, &file, &cause) : code;
    folder_unlock(lock);
    return code == SQLITE_OK ? code
                             : error_set(error, code, "cannot sync with %.200s: %.700s",
                                         peer->workspace->config.share_file, cause.message);
}
