#include "agents/setup.h"

#include "agents/changes.h"
#include "base/utf8.h"
#include "host/files.h"
#include "host/place.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

struct setup {
    struct place place; /* its arena serves the whole command */
    const struct agent *agent;
    enum action action;
    enum scope scope;
    bool is_dry_run;
    const char *hook_program;
    const char *server_program;
    struct changes changes;
};

static const struct {
    const char *name;
    const char *done;
    const char *planned;
} wording[] = {
    [CHANGE_NOTHING] = {"none", "Unchanged", "Unchanged"},
    [CHANGE_CREATE] = {"create", "Created", "Would create"},
    [CHANGE_UPDATE] = {"update", "Updated", "Would update"},
    [CHANGE_REMOVE] = {"remove", "Removed", "Would remove"},
};

static const char *running_program(struct arena *arena) {
#ifdef __APPLE__
    /* Homebrew's link outlives an upgrade, and its target does not. */
    char path[PATH_MAX];
    uint32_t size = sizeof path;
    if (_NSGetExecutablePath(path, &size) != 0) {
        return NULL;
    }
    return path_join(arena, path_real(arena, "."), arena_copy(arena, span_of(path)));
#else
    return path_real(arena, "/proc/self/exe");
#endif
}

static int find_programs(struct setup *setup, struct error *error) {
    struct arena *arena = &setup->place.arena;
    setup->hook_program = running_program(arena);
    setup->server_program =
        path_join(arena, path_parent(arena, setup->hook_program), "reflect-mcp");
    if (setup->action == ACTION_UNINSTALL) {
        return SQLITE_OK;
    }
    if (!setup->server_program) {
        return error_set(error, SQLITE_ERROR, "cannot tell where this program is");
    }
    if (!utf8_is_valid(span_of(setup->hook_program)) || strchr(setup->hook_program, 0x7f)) {
        return error_set(error, SQLITE_ERROR, "a settings file cannot spell the path %s",
                         setup->hook_program);
    }
    if (access(setup->server_program, X_OK) != 0) {
        return error_set(error, SQLITE_ERROR, "the server is missing: expected it at %s",
                         setup->server_program);
    }
    return SQLITE_OK;
}

static int edit(struct setup *setup, bool is_hooks, struct error *error) {
    const struct agent *agent = setup->agent;
    const struct settings_file *file = is_hooks ? &agent->hooks_file : &agent->server_file;
    if (!file->for_user) {
        return SQLITE_OK;
    }
    struct arena *arena = &setup->place.arena;
    const char *path = agent_file_path(arena, agent, file, setup->scope, setup->place.checkout);
    if (!path) {
        return error_set(error, SQLITE_ERROR, "cannot find the home folder: set HOME");
    }
    struct change *change = NULL;
    int code = changes_open(&setup->changes, path, &change, error);
    if (code != SQLITE_OK) {
        return code;
    }
    struct visit visit = {
        .arena = arena,
        .agent = agent,
        .action = setup->action,
        .program = is_hooks ? setup->hook_program : setup->server_program,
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

static int plan(struct setup *setup, struct error *error) {
    int code = place_find(&setup->place, NULL, error);
    setup->changes.arena = &setup->place.arena;
    setup->changes.boundary = setup->scope == SCOPE_PROJECT ? setup->place.checkout : NULL;
    bool hooks_first = setup->action == ACTION_UNINSTALL;
    code = code == SQLITE_OK ? find_programs(setup, error) : code;
    code = code == SQLITE_OK ? edit(setup, hooks_first, error) : code;
    return code == SQLITE_OK ? edit(setup, !hooks_first, error) : code;
}

static const char *installed_hook(struct setup *setup) {
    bool has_hook = setup->action == ACTION_INSTALL && agent_event_count(setup->agent);
    return has_hook ? hook_shell_line(&setup->place.arena, setup->hook_program, setup->agent)
                    : NULL;
}

static void describe_as_json(struct setup *setup, struct buffer *out) {
    buffer_add_char(out, '{');
    json_add_member(out, "agent", setup->agent->name);
    json_add_member(out, "scope", setup->scope == SCOPE_USER ? "user" : "project");
    json_add_member(out, "server", setup->action == ACTION_INSTALL ? setup->server_program : NULL);
    json_add_member(out, "hook", installed_hook(setup));
    buffer_printf(out, ",\"dry_run\":%s,\"files\":[", setup->is_dry_run ? "true" : "false");
    for (size_t i = 0; i < setup->changes.count; i++) {
        json_add_comma(out);
        buffer_add_char(out, '{');
        json_add_member(out, "path", setup->changes.files[i].path);
        json_add_member(out, "change", wording[change_kind(&setup->changes.files[i])].name);
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "]}\n");
}

static void add_line(struct buffer *out, const char *label, const char *text) {
    if (text) {
        buffer_printf(out, "%s ", label);
        utf8_add_printable(out, span_of(text));
        buffer_add_char(out, '\n');
    }
}

static void describe(struct setup *setup, struct buffer *out) {
    bool installs = setup->action == ACTION_INSTALL;
    bool has_changes = false;
    for (size_t i = 0; i < setup->changes.count; i++) {
        const struct change *change = &setup->changes.files[i];
        enum change_kind kind = change_kind(change);
        has_changes = has_changes || kind != CHANGE_NOTHING;
        if (kind != CHANGE_NOTHING || change->exists) {
            add_line(out, setup->is_dry_run ? wording[kind].planned : wording[kind].done,
                     change->path);
        }
    }
    add_line(out, "Server:", installs ? setup->server_program : NULL);
    add_line(out, "Hook:  ", installed_hook(setup));
    if (!has_changes) {
        buffer_printf(out, "reflect is %s registered with %s for this %s.\n",
                      installs ? "already" : "not", setup->agent->name,
                      setup->scope == SCOPE_USER ? "user" : "project");
    } else if (installs && !setup->is_dry_run) {
        buffer_printf(out, "%s\n", setup->agent->next_step);
    }
}

static int report(struct setup *setup, bool as_json) {
    struct buffer out = {0};
    if (as_json) {
        describe_as_json(setup, &out);
    } else {
        describe(setup, &out);
    }
    int status = out.failed ? command_fail("out of memory") : EXIT_OK;
    (void)fputs(out.failed ? "" : buffer_text(&out), stdout);
    buffer_free(&out);
    return status;
}

static int refuse_agent(const struct invocation *invocation, const char *name) {
    const char *names = invocation->command->options[0].help;
    return name ? command_misused(invocation, "unknown agent '%s': use %s", name, names)
                : command_misused(invocation, "--agent is needed: %s", names);
}

int setup_run(const struct invocation *invocation, enum action action) {
    const char *name = invocation_option(invocation, "agent");
    const struct agent *agent = name ? agent_named(name) : NULL;
    if (!agent) {
        return refuse_agent(invocation, name);
    }
    bool is_for_user = invocation_option(invocation, "user") || !agent->server_file.in_project;
    struct setup setup = {
        .agent = agent,
        .action = action,
        .scope = is_for_user ? SCOPE_USER : SCOPE_PROJECT,
        .is_dry_run = invocation_option(invocation, "dry-run") != NULL,
    };
    struct error error;
    int status = EXIT_OK;
    if (plan(&setup, &error) != SQLITE_OK) {
        status = command_fail("%s. Nothing was changed.", error.message);
    } else if (!setup.is_dry_run && changes_commit(&setup.changes, &error) != SQLITE_OK) {
        status = command_fail("%s", error.message);
    } else {
        status = report(&setup, invocation_option(invocation, "json") != NULL);
    }
    changes_free(&setup.changes);
    place_free(&setup.place);
    return status;
}
