/* Changes to a few files: all are worked out, then all are written beside their files, and only
 * then does each take its file's place. Starts as {.arena = arena}. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

enum { MOST_CHANGES = 2, LARGEST_SETTINGS = 64 * 1024 * 1024 };

enum change_kind { CHANGE_NOTHING, CHANGE_CREATE, CHANGE_UPDATE, CHANGE_REMOVE };

struct change {
    const char *path;   /* as the agent knows it */
    const char *target; /* where its links lead */
    bool exists;
    bool is_link;
    struct buffer before;
    struct buffer after; /* for the caller to edit */
    const char *temporary;
};

struct changes {
    struct arena *arena;
    const char *boundary; /* NULL, or the checkout that no link may lead out of */
    struct change files[MOST_CHANGES];
    size_t count;
};

/* Reads a file, or finds it among those read. A missing one is empty. */
int changes_open(struct changes *changes, const char *path, struct change **change,
                 struct error *error);
enum change_kind change_kind(const struct change *change);
int changes_commit(struct changes *changes, struct error *error);
void changes_free(struct changes *changes);
