/* Whether the semantic backend, when it is on, has its model. */
#include "doctor/checkup.h"

static void check_model(struct checkup *checkup) {
    if (!checkup->workspace.config.is_semantic) {
        return;
    }
    struct buffer folder = {0};
    struct embedder *embedder = NULL;
    struct error error;
    if (embed_model_folder(checkup->workspace.config.model, &folder, &error) != SQLITE_OK ||
        embedder_open(buffer_text(&folder), &embedder, &error) != SQLITE_OK) {
        checkup_report(checkup, "model", CHECK_FAULT, "reflect model", "%s", error.message);
    } else {
        checkup_report(checkup, "model", CHECK_OK, NULL, "%s", buffer_text(&folder));
    }
    embedder_close(embedder);
    buffer_free(&folder);
}

const struct check model_check = {CHECK_SETTINGS, check_model};
