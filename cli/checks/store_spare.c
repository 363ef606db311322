/* Whether the store can have a spare that `git clean` does not reach. */
#include "doctor/checkup.h"
#include "host/spare.h"

static void check_store_spare(struct checkup *checkup) {
    const struct place *place = &checkup->workspace.place;
    if (spare_path(&checkup->arena, place) && !workspace_store_is_tracked(&checkup->workspace) &&
        !spare_is_linked(place)) {
        checkup_report(checkup, "spare", CHECK_WARNING,
                       "the next write makes one, if the file system has hard links; otherwise "
                       "keep a copy with `reflect export`",
                       "the store has no spare in %s, so `git clean -x` would erase it",
                       place->git_directory);
    }
}

const struct check store_spare_check = {CHECK_CONTENTS, check_store_spare};
