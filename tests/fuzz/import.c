/* Any bytes as a file to import. Lines that pass the checks must also merge. */
#include "sharing/merge.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct import {
    struct workspace workspace;
    struct progress progress;
    struct stage stage;
};

static void require(int code) {
    if (code != SQLITE_OK) {
        abort();
    }
}

/* A store with no path is never found, so a merge goes into the one in memory. */
static void start(struct import *import) {
    struct error error;
    *import = (struct import){.workspace.place = {.root = "/project", .store = ""},
                              .stage.progress = &import->progress};
    require(config_init(&import->workspace.config, &error));
    require(workspace_open(&import->workspace, ACCESS_NONE, &import->stage.store, &error));
    require(stage_begin(&import->stage, &error));
}

/* Making a store is slow, so one serves until an input has been merged into it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct import import;
    FILE *file = size ? fmemopen((void *)data, size, "rb") : NULL;
    if (!file) {
        return 0;
    }
    if (!import.stage.store) {
        start(&import);
    }
    struct error error;
    if (stage_file(&import.stage, file, &error) == SQLITE_OK) {
        struct variables counts = {0};
        import.stage.has_lessons = false;
        require(merge_staged(&import.workspace, &import.stage, &counts, &error));
        variables_free(&counts);
        workspace_free(&import.workspace);
        import.stage.store = NULL;
    } else {
        require(store_execute(import.stage.store, "ROLLBACK; BEGIN", &error));
    }
    (void)fclose(file);
    return 0;
}
