/* The checks of `reflect doctor`. Each file cli/checks/NAME.c defines `NAME_check`, and the build
 * lists it. A check changes nothing and creates nothing. */
#pragma once

#include "host/workspace.h"

enum check_status { CHECK_OK, CHECK_WARNING, CHECK_FAULT };

/* Checks run by stage and then by name. A stage is left out when what it needs is missing. */
enum check_stage {
    CHECK_FIRST,
    CHECK_CONFIG,   /* needs the project */
    CHECK_STORE,    /* needs the config */
    CHECK_CONTENTS, /* needs a sound store with the current schema: `checkup->store` */
    CHECK_SETTINGS, /* needs the config; `checkup->store` may be NULL */
    CHECK_AGENTS,   /* needs the project */
    CHECK_LAST,
};

struct check_result {
    const char *name;
    enum check_status status;
    const char *detail;
    const char *fix; /* NULL when all is well */
};

/* Starts as {0}, and must stay where it is. The arena remembers a lack of memory. */
struct checkup {
    struct arena arena;
    struct workspace workspace;
    bool has_project;
    bool has_config;
    struct store *store;
    struct check_result *results;
    size_t count;
};

struct check {
    enum check_stage stage;
    void (*run)(struct checkup *checkup);
};

/* Adds a line. `name` is a constant of at most nine characters, and `fix` may be NULL. */
PRINTF_LIKE(5, 6)
void checkup_report(struct checkup *checkup, const char *name, enum check_status status,
                    const char *fix, const char *format, ...);

void checkup_run(struct checkup *checkup);
void checkup_free(struct checkup *checkup);
