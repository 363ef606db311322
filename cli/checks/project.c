/* Which folder is taken for the project. */
#include "doctor/checkup.h"

static void check_project(struct checkup *checkup) {
    struct place *place = &checkup->workspace.place;
    struct error error;
    if (place_find(place, NULL, &error) != SQLITE_OK) {
        checkup_report(checkup, "project", CHECK_FAULT,
                       "start in a folder that exists, and check CLAUDE_PROJECT_DIR", "%s",
                       error.message);
        return;
    }
    bool is_linked = strcmp(place->root, place->checkout) != 0;
    checkup_report(checkup, "project", CHECK_OK, NULL, "%s%s%s", place->root,
                   is_linked ? ", from the worktree " : "", is_linked ? place->checkout : "");
    checkup->has_project = true;
}

const struct check project_check = {CHECK_FIRST, check_project};
