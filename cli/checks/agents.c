/* What is registered with each agent. */
#include "agents/survey.h"
#include "doctor/checkup.h"

#include <stdio.h>

/* Returns whether the part is there at all. */
static bool check_part(struct checkup *checkup, const struct registration *registration,
                       const char *name, const struct registered_part *part) {
    char fix[128];
    (void)snprintf(fix, sizeof fix, "reflect install --agent %s%s", registration->agent,
                   registration->is_for_user ? " --user" : "");
    const char *agent = registration->agent;
    switch (part->state) {
    case PART_REGISTERED:
        checkup_report(checkup, name, CHECK_OK, NULL, "%s, in %s", agent, part->file);
        return true;
    case PART_INCOMPLETE:
        checkup_report(checkup, name, CHECK_FAULT, fix, "%s lacks some events in %s", agent,
                       part->file);
        return true;
    case PART_PROGRAM_MISSING:
        checkup_report(checkup, name, CHECK_FAULT, fix, "%s cannot run %s, named in %s", agent,
                       part->program ? part->program : "reflect", part->file);
        return true;
    case PART_UNREADABLE:
        checkup_report(checkup, name, CHECK_WARNING, "correct that file", "%s: %s", agent,
                       part->fault);
        return false;
    default:
        return false;
    }
}

static void check_agents(struct checkup *checkup) {
    struct registration *registrations = NULL;
    size_t count = 0;
    struct error error;
    if (agents_survey(&checkup->arena, checkup->workspace.place.checkout, &registrations, &count,
                      &error)) {
        checkup->arena.failed = true;
        return;
    }
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        has_any |= check_part(checkup, &registrations[i], "server", &registrations[i].server);
        has_any |= check_part(checkup, &registrations[i], "hooks", &registrations[i].hooks);
    }
    if (!has_any) {
        checkup_report(checkup, "agents", CHECK_WARNING, "reflect install --agent NAME",
                       "reflect is registered with no agent");
    }
}

const struct check agents_check = {CHECK_AGENTS, check_agents};
