/* Checks everything that the hook and the server depend on, for `reflect doctor`. */
#pragma once

#include "host/place.h"

enum check_status { CHECK_OK, CHECK_WARNING, CHECK_FAULT };

struct check {
    const char *name;
    enum check_status status;
    const char *detail;
    const char *fix; /* NULL when all is well */
};

/* Starts as {0}. The arena remembers a lack of memory. */
struct checkup {
    struct arena arena;
    struct place place;
    struct config config;
    struct check *checks;
    size_t count;
};

void checkup_run(struct checkup *checkup);
void checkup_free(struct checkup *checkup);
