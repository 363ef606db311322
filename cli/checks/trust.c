/* Whether the hook may use the store, and whether git is a danger to it. */
#include "host/trust.h"
#include "doctor/checkup.h"

static void check_trust(struct checkup *checkup) {
    struct workspace *workspace = &checkup->workspace;
    const char *concern = trust_concern(workspace);
    bool is_trusted = trust_holds(workspace);
    if (workspace_store_is_tracked(workspace)) {
        checkup_report(checkup, "trust", CHECK_FAULT,
                       is_trusted ? "share lessons with `reflect share`, and take the store out of "
                                    "git with `git rm --cached`"
                                  : "share lessons with `reflect share`, and take the store out of "
                                    "git with `git rm --cached`; or run `reflect trust`",
                       "the store %s, which cannot merge it and replaces it at a checkout%s",
                       concern, is_trusted ? "" : "; the hook does not use it");
    } else if (!is_trusted) {
        checkup_report(checkup, "trust", CHECK_FAULT, "reflect trust, if you want that place",
                       "the store %s; the hook does not use it", concern);
    }
}

const struct check trust_check = {CHECK_SETTINGS, check_trust};
