#include "agents/agents.h"

#include "host/files.h"

#include <unistd.h>

const struct agent *agent_named(const char *name) {
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        if (span_is(span_of(name), agent->name)) {
            return agent;
        }
    }
    return NULL;
}

void add_agent_names(struct buffer *out, bool needs_hooks) {
    const char *waiting = NULL;
    const char *separator = "";
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        if (needs_hooks && !agent->events) {
            continue;
        }
        if (waiting) {
            buffer_printf(out, "%s%s", separator, waiting);
            separator = ", ";
        }
        waiting = agent->name;
    }
    buffer_printf(out, " or %s", waiting);
}

bool tools_include(const char *tools, struct span tool) {
    for (struct span rest = span_of(tools); rest.size;) {
        struct span name = span_take_until(&rest, '|');
        if (name.size == tool.size && !sqlite3_strnicmp(name.data, tool.data, (int)name.size)) {
            return true;
        }
    }
    return false;
}

void add_filled_form(struct buffer *out, const char *form, const char *names,
                     const struct span *values) {
    for (struct span rest = span_of(form); rest.size;) {
        buffer_add(out, span_take_until(&rest, '?'));
        const struct span *value = values;
        for (struct span others = span_of(names); others.size; value++) {
            struct span name = span_take_until(&others, ' ');
            if (span_same(span_head(rest, name.size), name)) {
                json_add_string(out, *value);
                rest = span_from(rest, name.size);
                break;
            }
        }
    }
}

static const char *user_folder(struct arena *arena, enum user_folder folder) {
    switch (folder) {
    case IN_HOME:
        return home_folder(arena);
    case IN_XDG_DATA:
        return xdg_folder(arena, "XDG_DATA_HOME", ".local/share");
#ifdef __APPLE__
    case IN_APPLICATION_SETTINGS:
        return path_join(arena, home_folder(arena), "Library/Application Support");
#endif
    default:
        return xdg_folder(arena, "XDG_CONFIG_HOME", ".config");
    }
}

static const char *folder_named_by(struct arena *arena, const char *variable) {
    const char *value = variable ? environment_value(variable) : NULL;
    return value ? path_join(arena, path_real(arena, "."), value) : NULL;
}

/* A moved folder also holds the files that otherwise stand beside it. */
static const char *user_path(struct arena *arena, const struct agent *agent,
                             enum user_folder folder, const char *path) {
    const char *moved = folder_named_by(arena, agent->folder_variable);
    if (moved && path) {
        const char *slash = strchr(path, '/');
        return path_join(arena, moved, slash ? slash + 1 : path);
    }
    const char *home = folder_named_by(arena, agent->home_variable);
    return path_join(arena, home ? home : user_folder(arena, folder), path);
}

const char *agent_file_path(struct arena *arena, const struct agent *agent,
                            const char *const files[SCOPE_COUNT], enum scope scope,
                            const char *folder) {
    return scope == SCOPE_USER ? user_path(arena, agent, agent->user_folder_is, files[scope])
                               : path_join(arena, folder, files[scope]);
}

const char *agent_transcripts_path(struct arena *arena, const struct agent *agent, size_t which) {
    return user_path(arena, agent, agent->transcripts_are, agent->transcripts[which]);
}

bool agent_is_present(struct arena *arena, const struct agent *agent) {
    const char *folder =
        path_join(arena, user_folder(arena, agent->user_folder_is), agent->user_folder);
    return path_exists(folder) || (agent->program && program_on_path(arena, agent->program)) ||
           folder_named_by(arena, agent->folder_variable) ||
           folder_named_by(arena, agent->home_variable);
}

const char *program_on_path(struct arena *arena, const char *name) {
    for (struct span folders = span_of(environment_value("PATH")); folders.size;) {
        const char *folder = arena_copy(arena, span_take_until(&folders, ':'));
        const char *path = path_join(arena, folder, name);
        if (path && access(path, X_OK) == 0) {
            return path;
        }
    }
    return NULL;
}
