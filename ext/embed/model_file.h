/* One file of the model, mapped for reading. Starts as {0}. */
#pragma once

#include "base/error.h"
#include "base/span.h"

#include <sys/stat.h>

struct model_file {
    char *path;
    struct span bytes; /* absent while not mapped */
    struct stat status;
};

/* Maps whatever is now at `path`, in place of an earlier mapping. */
int model_file_map(struct model_file *file, struct error *error);

/* False once the file was changed, replaced or removed. Reading a mapping whose file has shrunk
 * would kill the process. */
bool model_file_is_current(const struct model_file *file);

/* Fails with a message that names the file, the fault and the cure. */
PRINTF_LIKE(3, 4)
int model_file_damaged(const struct model_file *file, struct error *error, const char *format, ...);

void model_file_free(struct model_file *file);
