#include "agents/agents.h"

#include "host/files.h"

const struct agent known_agents[] = {
    {
        .name = "claude-code",
        .server_file = {".mcp.json", ".claude.json"},
        .hooks_file = {".claude/settings.json", ".claude/settings.json"},
        .folder_variable = "CLAUDE_CONFIG_DIR",
        .servers_key = "mcpServers",
        .server_has_type = true,
        .events = {{"SessionStart", false},
                   {"UserPromptSubmit", false},
                   {"PostToolUse", true},
                   {"PostToolUseFailure", true}},
        .shell_tool = "Bash",
        .handler_start = "\"type\":\"command\",",
        .handler_timeout = 10,
        .next_step = "Restart Claude Code, and approve the server if it asks.",
    },
    {
        .name = "codex",
        .server_file = {".codex/config.toml", ".codex/config.toml"},
        .hooks_file = {".codex/hooks.json", ".codex/hooks.json"},
        .folder_variable = "CODEX_HOME",
        .servers_key = "mcp_servers",
        .events = {{"SessionStart", false}, {"UserPromptSubmit", false}, {"PostToolUse", true}},
        .shell_tool = "Bash",
        .handler_start = "\"type\":\"command\",",
        .handler_timeout = 10,
        .next_step = "Restart Codex and trust the hooks in /hooks. It skips them until then.",
    },
    {
        .name = "gemini",
        .server_file = {".gemini/settings.json", ".gemini/settings.json"},
        .hooks_file = {".gemini/settings.json", ".gemini/settings.json"},
        .dialect = JSON_WITH_COMMENTS,
        .servers_key = "mcpServers",
        .events = {{"SessionStart", false}, {"BeforeAgent", false}, {"AfterTool", true}},
        .shell_tool = "run_shell_command",
        .handler_start = "\"name\":\"reflect\",\"type\":\"command\",",
        .handler_timeout = 10000,
        .next_step = "Restart Gemini CLI. It starts the server only in a trusted folder.",
    },
    {
        .name = "cursor",
        .server_file = {".cursor/mcp.json", ".cursor/mcp.json"},
        .hooks_file = {".cursor/hooks.json", ".cursor/hooks.json"},
        .dialect = JSON_WITH_TRAILING_COMMAS,
        .servers_key = "mcpServers",
        .server_has_type = true,
        .events = {{"sessionStart", false},
                   {"beforeSubmitPrompt", false},
                   {"postToolUse", true},
                   {"postToolUseFailure", true}},
        .shell_tool = "Shell",
        .handler_start = "",
        .handler_timeout = 10,
        .has_flat_hooks = true,
        .next_step = "Restart Cursor.",
    },
    {
        .name = "claude-desktop",
        .server_file = {NULL, "Claude/claude_desktop_config.json"},
        .is_application = true,
        .servers_key = "mcpServers",
        .next_step = "Restart Claude Desktop.",
    },
    {
        .name = "vscode",
        .server_file = {".vscode/mcp.json", "Code/User/mcp.json"},
        .is_application = true,
        .dialect = JSON_WITH_TRAILING_COMMAS,
        .servers_key = "servers",
        .server_has_type = true,
        .next_step = "Reload VS Code, and trust the server if it asks.",
    },
    {0},
};

const struct agent *agent_named(const char *name) {
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        if (strcmp(agent->name, name) == 0) {
            return agent;
        }
    }
    return NULL;
}

size_t agent_event_count(const struct agent *agent) {
    size_t count = 0;
    while (count < MOST_HOOK_EVENTS && agent->events[count].name) {
        count++;
    }
    return count;
}

static const char *applications_folder(struct arena *arena) {
#ifdef __APPLE__
    return path_join(arena, home_folder(arena), "Library/Application Support");
#else
    return xdg_folder(arena, "XDG_CONFIG_HOME", ".config");
#endif
}

const char *agent_file_path(struct arena *arena, const struct agent *agent,
                            const struct settings_file *file, enum scope scope,
                            const char *checkout) {
    if (scope == SCOPE_PROJECT) {
        return path_join(arena, checkout, file->in_project);
    }
    const char *moved = agent->folder_variable ? environment_value(agent->folder_variable) : NULL;
    if (moved && file->for_user) {
        const char *folder = path_join(arena, path_real(arena, "."), moved);
        return path_join(arena, folder, path_name(file->for_user));
    }
    const char *folder = agent->is_application ? applications_folder(arena) : home_folder(arena);
    return path_join(arena, folder, file->for_user);
}
