/* Fetches a URL with curl: reflect's only use of the network. */
#pragma once

#include "base/error.h"

#include <stdio.h>

struct download {
    const char *url;
    const char *name; /* for the progress shown on stderr */
    size_t size;      /* any other size is a failure */
    FILE *out;
};

int download_run(const struct download *download, struct error *error);
