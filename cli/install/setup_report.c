/* What `reflect install` and `reflect uninstall` print. */
#include "base/utf8.h"
#include "host/files.h"
#include "install/setup.h"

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

static const char *const scope_names[] = {
    [SCOPE_PROJECT] = "project", [SCOPE_USER] = "user", [SCOPE_PLUGIN] = "plugin"};

static const char *installed_hook(struct setup *setup) {
    const struct agent *agent = setup->named;
    return setup->action == ACTION_INSTALL && agent && agent->events
               ? hook_shell_line(&setup->place.arena, setup->programs.hook, agent, setup->scope)
               : NULL;
}

void setup_add_json(struct setup *setup, struct buffer *out) {
    bool installs = setup->action == ACTION_INSTALL;
    buffer_add_char(out, '{');
    json_add_member(out, "agent", setup->named ? setup->named->name : NULL);
    json_add_member(out, "scope", scope_names[setup->scope]);
    json_add_member(out, "server", installs ? setup->programs.server : NULL);
    json_add_member(out, "hook", installed_hook(setup));
    buffer_printf(out, ",\"dry_run\":%s,\"files\":[", setup->is_dry_run ? "true" : "false");
    for (const struct change *change = setup->changes.first; change; change = change->next) {
        json_add_comma(out);
        buffer_add_char(out, '{');
        json_add_member(out, "path", change->path);
        json_add_member(out, "change", wording[change_kind(change)].name);
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "],\"agents\":[");
    for (size_t i = 0; i < setup->agent_count; i++) {
        json_add_comma(out);
        buffer_add_char(out, '{');
        json_add_member(out, "name", setup->agents[i]->name);
        json_add_member(out, "approvals", installs ? setup->agents[i]->approvals : NULL);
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

static void add_next_steps(struct setup *setup, struct buffer *out) {
    if (setup->scope == SCOPE_PROJECT && strchr(setup->programs.hook, '/')) {
        buffer_add_text(out, "The files name this machine's path. Before you commit them, put that "
                             "folder on the PATH and run this again.\n");
    } else if (setup->scope == SCOPE_PROJECT) {
        /* It may be there only inside a virtual environment, and the hooks would fail silently. */
        struct arena *arena = &setup->place.arena;
        add_line(out, "Start the agent with this folder on its PATH:",
                 path_parent(arena, program_on_path(arena, setup->programs.hook)));
    }
    buffer_add_text(out, "\n`reflect learn` fills the memory from this project's past "
                         "conversations.\n"
                         "`reflect model --enable` turns on semantic recall, which finds more "
                         "lessons.\n\nBefore it takes effect:\n");
    for (size_t i = 0; i < setup->agent_count; i++) {
        const struct agent *agent = setup->agents[i];
        bool needs_root = agent->misses_subfolders && setup->scope == SCOPE_PROJECT;
        buffer_printf(out, "  %s: restart it%s%s%s.\n", agent->title,
                      needs_root ? " in the project's top folder" : "",
                      agent->approvals ? ", " : "", agent->approvals ? agent->approvals : "");
    }
}

void setup_add_text(struct setup *setup, struct buffer *out) {
    bool installs = setup->action == ACTION_INSTALL;
    bool has_changes = false;
    for (const struct change *change = setup->changes.first; change; change = change->next) {
        enum change_kind kind = change_kind(change);
        has_changes = has_changes || kind != CHANGE_NOTHING;
        if (kind != CHANGE_NOTHING || change->exists) {
            add_line(out, setup->is_dry_run ? wording[kind].planned : wording[kind].done,
                     change->path);
        }
    }
    add_line(out, "Server:", installs ? setup->programs.server : NULL);
    add_line(out, "Hook:  ", installed_hook(setup));
    if (!has_changes) {
        const char *all = installs ? "each agent found" : "any agent";
        buffer_printf(out, "reflect is %s registered with %s for this %s.\n",
                      installs ? "already" : "not", setup->named ? setup->named->name : all,
                      scope_names[setup->scope]);
    }
    if (installs && !setup->is_dry_run && setup->scope != SCOPE_PLUGIN) {
        add_next_steps(setup, out);
    }
}
