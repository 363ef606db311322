#include "agents/survey.h"

#include "agents/changes.h"
#include "agents/entries.h"
#include "host/files.h"

#include <unistd.h>

static bool can_run(struct arena *arena, const char *program, const char *checkout) {
    struct span folders = span_of(strchr(program, '/') ? NULL : environment_value("PATH"));
    do {
        const char *folder =
            folders.size ? arena_copy(arena, span_take_until(&folders, ':')) : checkout;
        const char *path = path_join(arena, folder, program);
        if (path && access(path, X_OK) == 0) {
            return true;
        }
    } while (folders.size);
    return false;
}

static struct registered_part survey_part(struct arena *arena, const struct agent *agent,
                                          enum scope scope, const char *checkout, bool is_hooks) {
    const struct settings_file *file = is_hooks ? &agent->hooks_file : &agent->server_file;
    struct registered_part part = {.file = agent_file_path(arena, agent, file, scope, checkout)};
    if (!part.file) {
        return part;
    }
    struct buffer text = {0};
    struct error error;
    struct visit visit = {.arena = arena, .agent = agent, .path = part.file, .text = &text};
    int code = file_read(part.file, LARGEST_SETTINGS, &text, &error);
    if (code == SQLITE_OK) {
        code = is_hooks ? visit_hooks(&visit, &error) : visit_server(&visit, &error);
    }
    buffer_free(&text);

    part.program = visit.found_program;
    if (code != SQLITE_OK && code != SQLITE_NOTFOUND) {
        part.state = PART_UNREADABLE;
        part.fault = arena_copy(arena, span_of(error.message));
    } else if (!part.program) {
        part.state = PART_ABSENT;
    } else if (!can_run(arena, part.program, checkout)) {
        part.state = PART_PROGRAM_MISSING;
    } else {
        bool is_whole = !is_hooks || visit.found_count == agent_event_count(agent);
        part.state = is_whole ? PART_REGISTERED : PART_INCOMPLETE;
    }
    return part;
}

int agents_survey(struct arena *arena, const char *checkout, struct registration **registrations,
                  size_t *count, struct error *error) {
    *registrations = NULL;
    *count = 0;
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        enum scope first = agent->server_file.in_project ? SCOPE_PROJECT : SCOPE_USER;
        for (enum scope scope = first; scope <= SCOPE_USER; scope++) {
            struct registration *all = arena_extend(arena, *registrations, *count, sizeof *all);
            if (!all) {
                return error_no_memory(error);
            }
            all[(*count)++] = (struct registration){
                .agent = agent->name,
                .is_for_user = scope == SCOPE_USER,
                .server = survey_part(arena, agent, scope, checkout, false),
                .hooks = survey_part(arena, agent, scope, checkout, true),
            };
            *registrations = all;
        }
    }
    return arena->failed ? error_no_memory(error) : SQLITE_OK;
}
