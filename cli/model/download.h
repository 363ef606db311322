/* Copies a file of known size from a URL, with curl, or from the disk. */
#pragma once

#include "base/error.h"

#include <stdio.h>

struct download {
    const char *name; /* for the progress shown on stderr */
    size_t size;      /* any other size is a failure */
    FILE *out;
};

/* SQLITE_NOTFOUND when the server answers with an error. `token` may be NULL. */
int download_url(const struct download *download, const char *url, const char *token,
                 struct error *error);
int download_file(const struct download *download, const char *path, struct error *error);
