/* Which config files are in force, and what is wrong in them. */
#include "doctor/checkup.h"

static void check_config(struct checkup *checkup) {
    struct place *place = &checkup->workspace.place;
    struct error error;
    if (config_init(&checkup->workspace.config, &error) != SQLITE_OK ||
        place_configure(place, &checkup->workspace.config, &error) != SQLITE_OK) {
        checkup_report(checkup, "config", CHECK_FAULT,
                       "correct that; nothing is recorded until then", "%s", error.message);
        return;
    }
    const char *first = place->project_config ? place->project_config : place->user_config;
    bool has_both = place->project_config && place->user_config;
    checkup_report(checkup, "config", CHECK_OK, NULL, "%s%s%s",
                   first ? first : "no file, so the defaults", has_both ? ", laid over " : "",
                   has_both ? place->user_config : "");
    for (size_t i = 0; i < checkup->workspace.config.warning_count; i++) {
        checkup_report(checkup, "config", CHECK_WARNING, "correct or remove that line", "%s",
                       checkup->workspace.config.warnings[i]);
    }
    checkup->has_config = true;
}

const struct check config_check = {CHECK_CONFIG, check_config};
