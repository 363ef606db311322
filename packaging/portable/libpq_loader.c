#include "libpq_loader.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __APPLE__
#define PACKAGE "brew install libpq"
static const char *const places[] = {"/opt/homebrew/opt/libpq/lib/libpq.5.dylib",
                                     "/usr/local/opt/libpq/lib/libpq.5.dylib", "libpq.5.dylib",
                                     NULL};
#else
#define PACKAGE "apt install libpq5, or dnf install libpq"
static const char *const places[] = {"libpq.so.5", NULL};
#endif

void *libpq_function(const char *name) {
    static void *library;
    for (const char *const *place = places; !library && *place; place++) {
        library = dlopen(*place, RTLD_LAZY);
    }
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        (void)fprintf(stderr, "syncing with a server needs PostgreSQL's client library: %s (%s)\n",
                      PACKAGE, dlerror());
        exit(1);
    }
    return function;
}
