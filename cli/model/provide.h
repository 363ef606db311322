/* Makes the model's files present and sound. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stddef.h>

struct published_file {
    const char *name;
    size_t size;
    const char *sha256;
};

enum provision { PROVISION_SOUND, PROVISION_DOWNLOADED, PROVISION_REPAIRED };
enum { PUBLISHED_FILES = 2 };

extern const struct published_file published_files[PUBLISHED_FILES];

/* Creates the folder if need be, and says what it did about each of `published_files`. */
int provide_model(struct arena *arena, const char *folder, enum provision done[PUBLISHED_FILES],
                  struct error *error);
