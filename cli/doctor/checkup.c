#include "doctor/checkup.h"

#include <stdarg.h>
#include <stdio.h>

#define ENTRY(name) extern const struct check name##_check;
#include "checks.inc"
#undef ENTRY

static const struct check *const checks[] = {
#define ENTRY(name) &name##_check,
#include "checks.inc"
#undef ENTRY
    NULL,
};

void checkup_report(struct checkup *checkup, const char *name, enum check_status status,
                    const char *fix, const char *format, ...) {
    char detail[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    struct arena *arena = &checkup->arena;
    struct check_result result = {name, status, arena_copy(arena, span_of(detail)),
                                  arena_copy(arena, span_of(fix))};
    struct check_result *all = arena_extend(arena, checkup->results, checkup->count, sizeof result);
    if (all) {
        all[checkup->count++] = result;
        checkup->results = all;
    }
}

static bool is_ready_for(const struct checkup *checkup, enum check_stage stage) {
    switch (stage) {
    case CHECK_CONFIG:
    case CHECK_AGENTS:
        return checkup->has_project;
    case CHECK_STORE:
    case CHECK_SETTINGS:
        return checkup->has_config;
    case CHECK_CONTENTS:
        return checkup->store != NULL;
    default:
        return true;
    }
}

void checkup_run(struct checkup *checkup) {
    for (enum check_stage stage = CHECK_FIRST; stage <= CHECK_LAST; stage++) {
        for (const struct check *const *check = checks; *check; check++) {
            if ((*check)->stage == stage && is_ready_for(checkup, stage)) {
                (*check)->run(checkup);
            }
        }
    }
}

void checkup_free(struct checkup *checkup) {
    workspace_free(&checkup->workspace);
    arena_free(&checkup->arena);
}
