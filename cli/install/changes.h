/* Changes to a few files: all are worked out, then all are written beside their files, and only
 * then does each take its file's place. Starts as {.arena = arena}. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

enum { LARGEST_SETTINGS = 64 * 1024 * 1024 };

enum change_kind { CHANGE_NOTHING, CHANGE_CREATE, CHANGE_UPDATE, CHANGE_REMOVE };

struct change {
    const char *path;   /* as the agent knows it */
    const char *target; /* where its links lead */
    bool exists;
    bool is_link;
    const char *boundary;
    bool is_shared; /* a new file is for others to read too */
    bool is_program;
    struct buffer before;
    struct buffer after; /* for the caller to edit */
    const char *temporary;
    struct change *next;
};

struct changes {
    struct arena *arena;
    struct change *first;
};

/* Reads a file, or finds it among those read. A missing one is empty. `boundary` is NULL, or the
 * checkout that no link may lead out of. */
int changes_open(struct changes *changes, const char *path, const char *boundary,
                 struct change **change, struct error *error);
enum change_kind change_kind(const struct change *change);

/* SQLITE_BUSY when someone else has changed a file since it was read. That file and those after it
 * are then left alone. */
int changes_commit(struct changes *changes, struct error *error);
void changes_free(struct changes *changes);
