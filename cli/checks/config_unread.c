/* A reflect.toml in a package of a monorepo, which only the config check sees from inside it. */
#include "doctor/checkup.h"
#include "host/files.h"

#include <dirent.h>

enum { DEEPEST_PACKAGE = 3 };

static void search_below(struct checkup *checkup, const char *parent, int depth) {
    const struct place *place = &checkup->workspace.place;
    struct arena *arena = &checkup->arena;
    DIR *listing = depth > 0 ? opendir(parent) : NULL;
    for (struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        if ((entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) || entry->d_name[0] == '.' ||
            strcmp(entry->d_name, "node_modules") == 0) {
            continue;
        }
        const char *folder = path_join(arena, parent, entry->d_name);
        if (path_exists(path_join(arena, folder, ".git"))) {
            continue; /* another project */
        }
        bool is_known = strcmp(place->start, folder) == 0 || path_is_below(place->start, folder);
        const char *warning = is_known ? NULL : place_unread_config(place, arena, folder);
        if (warning) {
            checkup_report(checkup, "config", CHECK_WARNING, "remove that file", "%s", warning);
        }
        search_below(checkup, folder, depth - 1);
    }
    if (listing) {
        closedir(listing);
    }
}

static void check_config_unread(struct checkup *checkup) {
    if (checkup->workspace.place.is_in_git) {
        search_below(checkup, checkup->workspace.place.checkout, DEEPEST_PACKAGE);
    }
}

const struct check config_unread_check = {CHECK_SETTINGS, check_config_unread};
