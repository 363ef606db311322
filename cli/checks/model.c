/* Whether the semantic backend, when it is on, has its model. */
#include "doctor/checkup.h"

static void check_model(struct checkup *checkup) {
    if (!checkup->workspace.config.is_semantic) {
        return;
    }
    struct variables variables = {0};
    struct span folder = {0};
    struct error error;
    if (workspace_script(&checkup->workspace, ACCESS_NONE, "sql/commands/model_check.sql",
                         &variables, &folder, &error) == SQLITE_OK) {
        checkup_report(checkup, "model", CHECK_OK, NULL, "%s", folder.data);
    } else {
        checkup_report(checkup, "model", CHECK_FAULT, "reflect model", "%s", error.message);
    }
    variables_free(&variables);
}

const struct check model_check = {CHECK_SETTINGS, check_model};
