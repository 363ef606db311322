/* Stores that hold this project's lessons, or may, but are not the one in use. */
#include "doctor/checkup.h"
#include "host/files.h"

static void check_store_others(struct checkup *checkup) {
    const struct place *place = &checkup->workspace.place;
    const char *folders[] = {place->root, place->checkout, place->git_directory};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = path_join(&checkup->arena, folders[i], DEFAULT_STORE);
        bool is_repeat = i > 0 && span_same(span_of(folders[i]), span_of(place->root));
        if (!is_repeat && path_exists(path) && !path_is_same_file(path, place->store)) {
            checkup_report(
                checkup, "stores", CHECK_WARNING,
                "unset storage.path or REFLECT_DB, or bring its lessons over with "
                "`reflect import`; `reflect add --user` stores a lesson for every project",
                "%s is passed over for %s", path, place->store);
        }
    }
}

const struct check store_others_check = {CHECK_SETTINGS, check_store_others};
