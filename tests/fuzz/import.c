/* Any bytes as a file to import. Lines that pass the checks must also merge. */
#include "sharing/merge.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *file = size ? fmemopen((void *)data, size, "rb") : NULL;
    if (!file) {
        return 0;
    }
    /* A store with no path is never found, so the merge goes into the one in memory. */
    struct workspace workspace = {.place = {.root = "/project", .store = ""}};
    struct progress progress = {0};
    struct stage stage = {.progress = &progress};
    struct variables counts = {0};
    struct error error;
    if (config_init(&workspace.config, &error) != SQLITE_OK ||
        workspace_open(&workspace, ACCESS_NONE, &stage.store, &error) != SQLITE_OK ||
        stage_begin(&stage, &error) != SQLITE_OK) {
        abort();
    }
    if (stage_file(&stage, file, &error) == SQLITE_OK) {
        stage.has_lessons = false;
        if (merge_staged(&workspace, &stage, &counts, &error) != SQLITE_OK) {
            abort();
        }
    }
    variables_free(&counts);
    workspace_free(&workspace);
    (void)fclose(file);
    return 0;
}
