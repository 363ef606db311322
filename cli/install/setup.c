#include "install/setup.h"

#include "host/files.h"

#include <stdio.h>

enum { MOST_ATTEMPTS = 50 };

static int edit(struct setup *setup, const struct agent *agent, bool is_hooks,
                struct error *error) {
    const char *const *files = is_hooks ? agent->hooks_file : agent->server_file;
    if (!files[setup->scope]) {
        return SQLITE_OK;
    }
    struct arena *arena = &setup->place.arena;
    const char *path = agent_file_path(arena, agent, files, setup->scope, setup->folder);
    if (!path) {
        return error_set(error, SQLITE_ERROR, "cannot find the home folder: set HOME");
    }
    struct change *change = NULL;
    const char *boundary = setup->scope == SCOPE_PROJECT ? setup->folder : NULL;
    int code = changes_open(&setup->changes, path, boundary, &change, error);
    if (code != SQLITE_OK) {
        return code;
    }
    change->is_shared = setup->scope != SCOPE_USER;
    struct visit visit = {
        .arena = arena,
        .agent = agent,
        .scope = setup->scope,
        .action = setup->action,
        .program = is_hooks ? setup->programs.hook : setup->programs.server,
        .path = path,
        .text = &change->after,
    };
    code = is_hooks ? visit_hooks(&visit, error) : visit_server(&visit, error);
    /* A link's target has to stay, and to stay JSON. */
    if (change->is_link && change->before.size && !change->after.size &&
        span_ends(span_of(path), ".json")) {
        buffer_add_text(&change->after, "{}\n");
    }
    return code;
}

/* An agent's file in the project shows that someone on the team uses it. */
static bool is_wanted(struct setup *setup, const struct agent *agent) {
    struct arena *arena = &setup->place.arena;
    if (setup->named || !agent->server_file[setup->scope]) {
        return agent == setup->named;
    }
    return setup->action == ACTION_UNINSTALL || agent_is_present(arena, agent) ||
           path_exists(
               agent_file_path(arena, agent, agent->hooks_file, setup->scope, setup->folder));
}

static int choose_agents(struct setup *setup, struct error *error) {
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        if (!is_wanted(setup, agent)) {
            continue;
        }
        setup->agents = arena_extend(&setup->place.arena, setup->agents, setup->agent_count,
                                     sizeof(const struct agent *));
        if (!setup->agents) {
            return error_no_memory(error);
        }
        setup->agents[setup->agent_count++] = agent;
    }
    if (!setup->agent_count) {
        struct buffer names = {0};
        add_agent_names(&names, false);
        error_set(error, SQLITE_ERROR, "found no agent here; name one with --agent: %s",
                  buffer_text(&names));
        buffer_free(&names);
        return SQLITE_ERROR;
    }
    return SQLITE_OK;
}

static int choose_programs(struct setup *setup, struct error *error) {
    struct arena *arena = &setup->place.arena;
    if (setup->scope == SCOPE_PLUGIN) {
        const char *root = setup->named->plugin_root;
        setup->programs = (struct programs){path_join(arena, root, "bin/reflect"),
                                            path_join(arena, root, "bin/reflect-mcp")};
        return arena->failed ? error_no_memory(error) : SQLITE_OK;
    }
    if (setup->action == ACTION_UNINSTALL) {
        setup->programs = programs_running(arena);
        return SQLITE_OK;
    }
    /* The user's own files are not committed, and an editor may start with a shorter PATH. */
    return programs_to_register(&setup->changes, setup->scope == SCOPE_PROJECT, &setup->programs,
                                error);
}

static int plan(struct setup *setup, struct error *error) {
    changes_free(&setup->changes);
    bool hooks_first = setup->action == ACTION_UNINSTALL;
    int code = choose_programs(setup, error);
    for (size_t i = 0; i < setup->agent_count && code == SQLITE_OK; i++) {
        code = edit(setup, setup->agents[i], hooks_first, error);
        code = code == SQLITE_OK ? edit(setup, setup->agents[i], !hooks_first, error) : code;
    }
    return code;
}

static int carry_out(struct setup *setup, const char *plugin, struct error *error) {
    struct arena *arena = &setup->place.arena;
    int code = place_find(&setup->place, NULL, error);
    setup->changes.arena = arena;
    setup->folder =
        plugin ? path_join(arena, path_real(arena, "."), plugin) : setup->place.checkout;
    code = code == SQLITE_OK ? choose_agents(setup, error) : code;
    for (int attempt = 1;; attempt++) {
        code = code == SQLITE_OK ? plan(setup, error) : code;
        if (code != SQLITE_OK) {
            return error_set(error, code, "%s.%s", error->message,
                             attempt == 1 ? " Nothing was changed." : "");
        }
        int outcome = setup->is_dry_run ? SQLITE_OK : changes_commit(&setup->changes, error);
        if (outcome != SQLITE_BUSY || attempt == MOST_ATTEMPTS) {
            return outcome;
        }
    }
}

static int refuse_agent(const struct invocation *invocation, const char *name) {
    struct buffer names = {0};
    add_agent_names(&names, false);
    int status =
        command_misused(invocation, "unknown agent '%s': use %s", name, buffer_text(&names));
    buffer_free(&names);
    return status;
}

int setup_run(const struct invocation *invocation, enum action action) {
    const char *name = invocation_option(invocation, "agent");
    const char *plugin = invocation_option(invocation, "plugin");
    const struct agent *agent = agent_named(name);
    if (name && !agent) {
        return refuse_agent(invocation, name);
    }
    if (plugin && !(agent && agent->plugin_root)) {
        return command_misused(invocation, "--plugin needs an --agent that has plugins");
    }
    bool is_for_user =
        invocation_option(invocation, "user") || (agent && !agent->server_file[SCOPE_PROJECT]);
    enum scope scope = is_for_user ? SCOPE_USER : SCOPE_PROJECT;
    struct setup setup = {
        .named = agent,
        .action = action,
        .scope = plugin ? SCOPE_PLUGIN : scope,
        .is_dry_run = invocation_option(invocation, "dry-run") != NULL,
    };
    struct error error;
    struct buffer out = {0};
    int code = carry_out(&setup, plugin, &error);
    if (code == SQLITE_OK) {
        (invocation_option(invocation, "json") ? setup_add_json : setup_add_text)(&setup, &out);
        code = out.failed ? error_no_memory(&error) : SQLITE_OK;
    }
    (void)fputs(code == SQLITE_OK ? buffer_text(&out) : "", stdout);
    buffer_free(&out);
    changes_free(&setup.changes);
    place_free(&setup.place);
    return code == SQLITE_OK ? EXIT_OK : command_fail("%s", error.message);
}
