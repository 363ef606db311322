/* What is registered with each agent, and whether its hook really runs. */
#include "doctor/checkup.h"
#include "hook/last_run.h"
#include "install/survey.h"

/* Returns whether the part is there at all. */
static bool check_part(struct checkup *checkup, const struct agent *agent, enum scope scope,
                       const char *name, struct registered_part part) {
    char fix[128];
    sqlite3_snprintf(sizeof fix, fix, "reflect install --agent %s%s", agent->name,
                     scope == SCOPE_USER ? " --user" : "");
    switch (part.state) {
    case PART_REGISTERED:
        checkup_report(checkup, name, CHECK_OK, NULL, "%s, in %s", agent->name, part.file);
        return true;
    case PART_INCOMPLETE:
        checkup_report(checkup, name, CHECK_WARNING, fix,
                       "%s: install would add newer events or settings to %s", agent->name,
                       part.file);
        return true;
    case PART_PROGRAM_MISSING:
        checkup_report(checkup, name, CHECK_FAULT, fix, "%s cannot run %s, named in %s",
                       agent->name, part.program, part.file);
        return true;
    case PART_UNREADABLE:
        checkup_report(checkup, name, CHECK_WARNING, "correct that file", "%s: %s", agent->name,
                       part.fault);
        return false;
    default:
        return false;
    }
}

static void check_last_run(struct checkup *checkup, const struct agent *agent, time_t time,
                           bool needs_top_folder) {
    const struct place *place = &checkup->workspace.place;
    char fix[1024];
    if (time) {
        struct tm parts = {0};
        char when[64] = "";
        (void)strftime(when, sizeof when, "%Y-%m-%d %H:%M", localtime_r(&time, &parts));
        checkup_report(checkup, "activity", CHECK_OK, NULL, "%s's hook last ran here at %s",
                       agent->name, when);
    } else {
        sqlite3_snprintf(sizeof fix, fix, "restart %s%s%s%s", agent->title,
                         needs_top_folder ? " in the project's top folder, not a subfolder" : "",
                         agent->approvals ? ", " : "", agent->approvals ? agent->approvals : "");
        checkup_report(checkup, "activity", CHECK_WARNING, fix, "%s's hook has never run here",
                       agent->name);
    }
    if (needs_top_folder && strcmp(place->start, place->checkout) != 0) {
        sqlite3_snprintf(sizeof fix, fix,
                         "start it in %s, or run reflect install --agent %s --user",
                         place->checkout, agent->name);
        checkup_report(checkup, "activity", CHECK_WARNING, fix,
                       "started in this subfolder, %s does not read the project's hooks",
                       agent->name);
    }
}

/* Returns whether there is any sign of reflect in the agent. A plugin shows only by running. */
static bool check_agent(struct checkup *checkup, const struct agent *agent) {
    struct arena *arena = &checkup->arena;
    const struct place *place = &checkup->workspace.place;
    bool has_server = false;
    bool has_hooks[SCOPE_COUNT] = {false};
    for (enum scope scope = SCOPE_PROJECT; scope <= SCOPE_USER; scope++) {
        has_server |= check_part(checkup, agent, scope, "server",
                                 survey_server(arena, agent, scope, place->checkout));
        has_hooks[scope] = check_part(checkup, agent, scope, "hooks",
                                      survey_hooks(arena, agent, scope, place->checkout, NULL));
    }
    time_t time = last_run_time(arena, agent, place);
    bool is_hooked = time || has_hooks[SCOPE_PROJECT] || has_hooks[SCOPE_USER];
    if (is_hooked) {
        check_last_run(checkup, agent, time,
                       agent->misses_subfolders && has_hooks[SCOPE_PROJECT] &&
                           !has_hooks[SCOPE_USER]);
    }
    return is_hooked || has_server;
}

static void check_agents(struct checkup *checkup) {
    bool has_any = false;
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        has_any |= check_agent(checkup, agent);
    }
    if (!has_any) {
        checkup_report(checkup, "agents", CHECK_WARNING, "reflect install",
                       "reflect is registered with no agent");
    }
}

const struct check agents_check = {CHECK_AGENTS, check_agents};
