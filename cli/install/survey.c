#include "install/survey.h"

#include "host/files.h"
#include "install/changes.h"
#include "install/entries.h"

#include <unistd.h>

static bool can_run(struct arena *arena, const char *program, const char *folder) {
    const char *path =
        strchr(program, '/') ? path_join(arena, folder, program) : program_on_path(arena, program);
    return path && access(path, X_OK) == 0;
}

static struct registered_part survey(struct visit visit, const char *const files[SCOPE_COUNT],
                                     int (*look)(struct visit *, struct error *),
                                     const char *folder) {
    struct arena *arena = visit.arena;
    struct registered_part part = {
        .file = agent_file_path(arena, visit.agent, files, visit.scope, folder)};
    struct buffer text = {0};
    struct error error;
    visit.path = part.file;
    visit.text = &text;
    int code = part.file ? file_read(part.file, LARGEST_SETTINGS, &text, &error) : SQLITE_NOTFOUND;
    code = code == SQLITE_OK ? look(&visit, &error) : code;
    buffer_free(&text);

    part.program = visit.found_program;
    if (code != SQLITE_OK && code != SQLITE_NOTFOUND) {
        part.state = PART_UNREADABLE;
        part.fault = arena_copy(arena, span_of(error.message));
    } else if (part.program && !can_run(arena, part.program, folder)) {
        part.state = PART_PROGRAM_MISSING;
    } else if (part.program) {
        part.state = visit.is_incomplete ? PART_INCOMPLETE : PART_REGISTERED;
    }
    return part;
}

struct registered_part survey_server(struct arena *arena, const struct agent *agent,
                                     enum scope scope, const char *folder) {
    struct visit visit = {.arena = arena, .agent = agent, .scope = scope};
    return survey(visit, agent->server_file, visit_server, folder);
}

struct registered_part survey_hooks(struct arena *arena, const struct agent *agent,
                                    enum scope scope, const char *folder,
                                    const struct hook_event *event) {
    struct visit visit = {.arena = arena, .agent = agent, .scope = scope, .only_event = event};
    return survey(visit, agent->hooks_file, visit_hooks, folder);
}
