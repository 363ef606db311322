/* Paths and small files. Functions that make a path return NULL only when the arena has failed,
 * and pass a NULL argument on. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

/* NULL when the variable is unset or empty. */
const char *environment_value(const char *name);

/* HOME, else the account's. NULL when there is neither. */
const char *home_folder(struct arena *arena);

/* An XDG variable's folder, else `under_home` in the home folder, else NULL. */
const char *xdg_folder(struct arena *arena, const char *variable, const char *under_home);

/* `path` itself when it is absolute. */
const char *path_join(struct arena *arena, const char *folder, const char *path);
const char *path_parent(struct arena *arena, const char *path);
const char *path_name(const char *path);

/* Whether `path` is somewhere below `folder`, by their spelling. */
bool path_is_below(const char *path, const char *folder);

/* Below `folder`, and in no git directory on the way. */
bool path_is_in_worktree(const char *path, const char *folder);

bool path_exists(const char *path);

/* Whether both exist and are one file. */
bool path_is_same_file(const char *a, const char *b);

/* The absolute path without links. NULL with errno set when it does not exist. */
const char *path_real(struct arena *arena, const char *path);

struct resolved_path {
    const char *path; /* absolute, with no link, "." or ".." in it; NULL at a link to nowhere */
    bool has_link;
};

/* Where writing to `path` would land, though its end may not exist yet. `folder`, the base of a
 * relative path, must be free of links. */
struct resolved_path path_resolve(struct arena *arena, const char *folder, const char *path);

/* Reads a regular file of at most `limit` bytes, without ever waiting on a pipe or a device.
 * SQLITE_NOTFOUND when there is none. */
int file_read(const char *path, size_t limit, struct buffer *out, struct error *error);

/* False with errno set. */
bool file_write_all(int descriptor, struct span bytes);

/* Writes a whole file, or leaves it as it was. It keeps its mode, and a link is replaced rather
 * than followed. */
int file_replace(const char *path, struct span bytes, struct error *error);

/* Makes the folder and its missing parents with this mode. */
int folder_make(const char *path, unsigned mode, struct error *error);

/* Waits until no other process of reflect holds the folder. Where it cannot be locked, the result
 * is -1 and the work goes on without. */
int folder_lock(const char *path);
void folder_unlock(int lock);
