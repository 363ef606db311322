#include "hook/checks.h"

#include "agents/survey.h"
#include "hook/faults.h"
#include "host/files.h"
#include "host/script.h"
#include "store/schema.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_PATIENCE_MS = 1000, LARGEST_LOG = 1024 * 1024, SHOWN_FAULTS = 5 };

PRINTF_LIKE(5, 6)
static void report(struct checkup *checkup, const char *name, enum check_status status,
                   const char *fix, const char *format, ...) {
    char detail[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    struct arena *arena = &checkup->arena;
    struct check check = {name, status, arena_copy(arena, span_of(detail)),
                          arena_copy(arena, span_of(fix))};
    struct check *checks = arena_extend(arena, checkup->checks, checkup->count, sizeof check);
    if (checks) {
        checks[checkup->count++] = check;
        checkup->checks = checks;
    }
}

static bool check_project(struct checkup *checkup) {
    struct place *place = &checkup->place;
    struct error error;
    if (place_find(place, NULL, &error) != SQLITE_OK) {
        report(checkup, "project", CHECK_FAULT,
               "start in a folder that exists, and check CLAUDE_PROJECT_DIR", "%s", error.message);
        return false;
    }
    bool is_linked = strcmp(place->root, place->checkout) != 0;
    report(checkup, "project", CHECK_OK, NULL, "%s%s%s", place->root,
           is_linked ? ", from the worktree " : "", is_linked ? place->checkout : "");
    return true;
}

static bool check_config(struct checkup *checkup) {
    struct place *place = &checkup->place;
    struct error error;
    if (config_init(&checkup->config, &error) != SQLITE_OK ||
        place_configure(place, &checkup->config, &error) != SQLITE_OK) {
        report(checkup, "config", CHECK_FAULT, "correct that; nothing is recorded until then", "%s",
               error.message);
        return false;
    }
    const char *first = place->project_config ? place->project_config : place->user_config;
    bool has_both = place->project_config && place->user_config;
    report(checkup, "config", CHECK_OK, NULL, "%s%s%s", first ? first : "no file, so the defaults",
           has_both ? ", laid over " : "", has_both ? place->user_config : "");
    for (size_t i = 0; i < checkup->config.warning_count; i++) {
        report(checkup, "config", CHECK_WARNING, "correct or remove that line", "%s",
               checkup->config.warnings[i]);
    }
    return true;
}

/* An explained fault of the store ends with its fix. */
static void report_store_fault(struct checkup *checkup, const char *name, const struct store *store,
                               int code, struct error *error) {
    bool is_explained =
        code != SQLITE_MISMATCH && store_explain(store, checkup->place.store, code, error);
    char *semicolon = strrchr(error->message, ';');
    bool has_fix = semicolon && (is_explained || code == SQLITE_MISMATCH);
    if (has_fix) {
        *semicolon = '\0';
    }
    report(checkup, name, (code & 0xff) == SQLITE_BUSY ? CHECK_WARNING : CHECK_FAULT,
           has_fix ? span_trim_start(span_of(semicolon + 1)).data
                   : "restore a backup, or move the file away",
           "%s", error->message);
}

/* FTS5 checks itself through an insert, which changes nothing but needs the write lock. */
static void check_index(struct checkup *checkup, struct store *store) {
    struct error error;
    int code = store_execute(store,
                             "BEGIN IMMEDIATE; INSERT INTO reflections_fts (reflections_fts, rank)"
                             " VALUES ('integrity-check', 1)",
                             &error);
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    if ((code & 0xff) == SQLITE_CORRUPT) {
        report(checkup, "integrity", CHECK_FAULT,
               "in the sqlite3 shell, INSERT INTO reflections_fts (reflections_fts) VALUES "
               "('rebuild')",
               "the search index does not match the lessons");
    } else if (code != SQLITE_OK) {
        report_store_fault(checkup, "integrity", store, code, &error);
    } else {
        report(checkup, "integrity", CHECK_OK, NULL, "the file and its search index are sound");
    }
}

static int check_contents(struct checkup *checkup, struct store *store, struct error *error) {
    struct variables variables = {0};
    int code = script_run(store, "sql/hook/health.sql", &variables, error);
    struct span integrity = variables_text(&variables, "integrity_check");
    bool is_about_index = span_has(integrity, "FTS5");
    if (code == SQLITE_OK && !span_is(integrity, "ok") && !is_about_index) {
        code = error_set(error, SQLITE_CORRUPT, "%.*s", SPAN_FORMAT(integrity));
    }
    if (code == SQLITE_OK) {
        report(checkup, "store", CHECK_OK, NULL, "%s: %s", checkup->place.store,
               variables_text(&variables, "contents").data);
        check_index(checkup, store);
    }
    variables_free(&variables);
    return code;
}

static void check_absent_store(struct checkup *checkup) {
    const char *path = checkup->place.store;
    const char *folder = path_parent(&checkup->arena, path);
    while (folder && !path_exists(folder) && strcmp(folder, "/") != 0) {
        folder = path_parent(&checkup->arena, folder);
    }
    const char *inside = path_join(&checkup->arena, folder, ".");
    if (inside && access(inside, W_OK) != 0) {
        report(checkup, "store", CHECK_FAULT, "make that a writable folder, or set REFLECT_DB",
               "%s cannot be created in %s", path, folder);
    } else {
        report(checkup, "store", CHECK_OK, NULL, "%s: the first write will create it", path);
    }
}

static void check_store(struct checkup *checkup) {
    const char *path = checkup->place.store;
    if (!path_exists(path)) {
        check_absent_store(checkup);
        return;
    }
    struct store store;
    struct error error;
    enum schema_state state = SCHEMA_MISSING;
    int code = store_open(&store, path, &error);
    store.patience_ms = LOCK_PATIENCE_MS;
    code = code == SQLITE_OK ? schema_inspect(store.db, &state, &error) : code;
    if (code == SQLITE_OK && state == SCHEMA_FOREIGN) {
        report(checkup, "store", CHECK_FAULT, "name another file with REFLECT_DB or storage.path",
               "%s is another program's database", path);
    } else if (code == SQLITE_OK && (state == SCHEMA_MISSING || state == SCHEMA_FROM_0_1)) {
        report(checkup, "store", CHECK_OK, NULL, "%s: %s", path,
               state == SCHEMA_MISSING ? "empty" : "written by 0.1, and migrated on first use");
    } else if (code == SQLITE_OK) {
        code = check_contents(checkup, &store, &error);
    }
    if (code != SQLITE_OK) {
        report_store_fault(checkup, "store", &store, code, &error);
    }
    store_close(&store);
}

static void check_model(struct checkup *checkup) {
    struct buffer folder = {0};
    struct embedder *embedder = NULL;
    struct error error;
    if (embed_model_folder(checkup->config.model, &folder, &error) != SQLITE_OK ||
        embedder_open(buffer_text(&folder), &embedder, &error) != SQLITE_OK) {
        report(checkup, "model", CHECK_FAULT, "reflect model", "%s", error.message);
    } else {
        report(checkup, "model", CHECK_OK, NULL, "%s", buffer_text(&folder));
    }
    embedder_close(embedder);
    buffer_free(&folder);
}

/* Returns whether the part is there at all. */
static bool check_part(struct checkup *checkup, const struct registration *registration,
                       const char *name, const struct registered_part *part) {
    char fix[128];
    (void)snprintf(fix, sizeof fix, "reflect install --agent %s%s", registration->agent,
                   registration->is_for_user ? " --user" : "");
    const char *agent = registration->agent;
    switch (part->state) {
    case PART_REGISTERED:
        report(checkup, name, CHECK_OK, NULL, "%s, in %s", agent, part->file);
        return true;
    case PART_INCOMPLETE:
        report(checkup, name, CHECK_FAULT, fix, "%s lacks some events in %s", agent, part->file);
        return true;
    case PART_PROGRAM_MISSING:
        report(checkup, name, CHECK_FAULT, fix, "%s cannot run %s, named in %s", agent,
               part->program ? part->program : "reflect", part->file);
        return true;
    case PART_UNREADABLE:
        report(checkup, name, CHECK_WARNING, "correct that file", "%s: %s", agent, part->fault);
        return false;
    default:
        return false;
    }
}

static void check_agents(struct checkup *checkup) {
    struct registration *registrations = NULL;
    size_t count = 0;
    struct error error;
    if (agents_survey(&checkup->arena, checkup->place.checkout, &registrations, &count, &error)) {
        checkup->arena.failed = true;
        return;
    }
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        has_any |= check_part(checkup, &registrations[i], "server", &registrations[i].server);
        has_any |= check_part(checkup, &registrations[i], "hooks", &registrations[i].hooks);
    }
    if (!has_any) {
        report(checkup, "agents", CHECK_WARNING, "reflect install --agent NAME",
               "reflect is registered with no agent");
    }
}

static void report_logged_fault(struct checkup *checkup, const char *path, struct span line) {
    time_t seconds = (time_t)strtoll(span_take_until(&line, ' ').data, NULL, 10);
    struct tm parts = {0};
    char when[64] = "";
    if (gmtime_r(&seconds, &parts)) {
        (void)strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", &parts);
    }
    struct error fix;
    error_set(&fix, SQLITE_OK, "once that is mended, delete %s", path);
    report(checkup, "hook log", CHECK_WARNING, fix.message, "%s %.*s", when, SPAN_FORMAT(line));
}

static void check_hook_log(struct checkup *checkup) {
    const char *path = fault_log_path(&checkup->arena);
    struct buffer log = {0};
    struct error error;
    int code = path ? file_read(path, LARGEST_LOG, &log, &error) : SQLITE_NOTFOUND;
    size_t count = 0;
    for (struct span rest = buffer_span(&log); rest.size; count++) {
        span_take_until(&rest, '\n');
    }
    if (code != SQLITE_OK && code != SQLITE_NOTFOUND) {
        report(checkup, "hook log", CHECK_WARNING, "delete that file", "%s", error.message);
        count = 0;
    } else if (!count) {
        report(checkup, "hook log", CHECK_OK, NULL, "no faults");
    }
    for (struct span rest = buffer_span(&log); count; count--) {
        struct span line = span_take_until(&rest, '\n');
        if (count <= SHOWN_FAULTS) {
            report_logged_fault(checkup, path, line);
        }
    }
    buffer_free(&log);
}

void checkup_run(struct checkup *checkup) {
    if (check_project(checkup)) {
        if (check_config(checkup)) {
            check_store(checkup);
        }
        if (checkup->config.is_semantic) {
            check_model(checkup);
        }
        check_agents(checkup);
    }
    check_hook_log(checkup);
}

void checkup_free(struct checkup *checkup) {
    place_free(&checkup->place);
    config_free(&checkup->config);
    arena_free(&checkup->arena);
}
