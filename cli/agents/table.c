/* The table of agents. docs/agents.md says what was seen to work in which version. */
#include "agents/dialects/dialects.h"

#define NESTED_CONTEXT                                                                             \
    "{\"hookSpecificOutput\":{\"hookEventName\":?event,\"additionalContext\":?text}}"
#define NESTED_REFUSAL                                                                             \
    "{\"hookSpecificOutput\":{\"hookEventName\":?event,\"permissionDecision\":\"deny\","           \
    "\"permissionDecisionReason\":?text}}"
#define COMMAND_HANDLER "\"type\":\"command\",\"command\":?command,\"timeout\":10"
#define STDIO_SERVER "\"type\":\"stdio\",\"command\":?command,\"args\":[]"

static const struct answer_forms nested_answers = {.context = NESTED_CONTEXT,
                                                   .refusal = NESTED_REFUSAL};

const struct agent known_agents[] = {
    {
        .name = "claude-code",
        .title = "Claude Code",
        .program = "claude",
        .user_folder = ".claude",
        .folder_variable = "CLAUDE_CONFIG_DIR",
        .server_file = {".mcp.json", ".claude.json", ".mcp.json"},
        .servers_key = "mcpServers",
        /* Without alwaysLoad, the model must search for a tool before it can call it. */
        .server_entry = {"{" STDIO_SERVER ",\"alwaysLoad\":true}"},
        .plugin_root = "${CLAUDE_PLUGIN_ROOT}",
        .hooks_file = {".claude/settings.json", ".claude/settings.json", "hooks/hooks.json"},
        .handler = COMMAND_HANDLER,
        .events =
            (const struct hook_event[]){
                {"SessionStart", .kind = EVENT_START},
                {"SubagentStart", .kind = EVENT_START},
                {"UserPromptSubmit", EVENT_PROMPT, .read_result = claude_read_notification},
                {"PreToolUse", EVENT_BEFORE_COMMAND, .tools = "Bash"},
                {"PostToolUse", EVENT_AFTER_COMMAND, "Bash", .read_result = claude_read_result},
                {"PostToolUse", EVENT_AFTER_EDIT, .tools = CLAUDE_EDIT_TOOLS},
                {"PostToolUseFailure", EVENT_AFTER_COMMAND, "Bash",
                 .read_result = claude_read_failure},
                {0},
            },
        .answers = &nested_answers,
        .misses_subfolders = true,
        .approvals = "trust the folder, and approve the server and its tools when asked",
        .transcripts = {".claude/projects"},
        .transcript_marks = "sessionId type",
        .read_record = claude_read_record,
    },
    {
        .name = "codex",
        .title = "Codex",
        .program = "codex",
        .user_folder = ".codex",
        .folder_variable = "CODEX_HOME",
        .server_file = {".codex/config.toml", ".codex/config.toml"},
        .servers_key = "mcp_servers",
        .hooks_file = {".codex/hooks.json", ".codex/hooks.json"},
        .handler = COMMAND_HANDLER,
        .events =
            (const struct hook_event[]){
                {"SessionStart", .kind = EVENT_START},
                {"SubagentStart", .kind = EVENT_START},
                {"UserPromptSubmit", .kind = EVENT_PROMPT},
                {"PreToolUse", EVENT_BEFORE_COMMAND, .tools = "Bash"},
                {"PostToolUse", EVENT_AFTER_COMMAND, "Bash", .read_result = codex_read_result},
                {"PostToolUse", EVENT_AFTER_EDIT, .tools = "apply_patch"},
                {0},
            },
        .answers = &nested_answers,
        .approvals = "trust the folder, then trust the hooks in /hooks (`codex exec` skips "
                     "untrusted hooks without a word)",
        .transcripts = {".codex/sessions", ".codex/archived_sessions"},
        .transcript_marks = "type payload",
        .read_record = codex_read_record,
    },
    {
        .name = "gemini",
        .title = "Gemini CLI",
        .program = "gemini",
        .user_folder = ".gemini",
        .home_variable = "GEMINI_CLI_HOME",
        .dialect = JSON_WITH_COMMENTS,
        .server_file = {".gemini/settings.json", ".gemini/settings.json", "gemini-extension.json"},
        .servers_key = "mcpServers",
        .server_entry = {"{\"command\":?command,\"args\":[]}"},
        .plugin_root = "${extensionPath}",
        .hooks_file = {".gemini/settings.json", ".gemini/settings.json", "hooks/hooks.json"},
        .handler =
            "\"name\":\"reflect\",\"type\":\"command\",\"command\":?command,\"timeout\":10000",
        .events =
            (const struct hook_event[]){
                {"SessionStart", .kind = EVENT_START},
                {"BeforeAgent", .kind = EVENT_PROMPT},
                {"BeforeTool", EVENT_BEFORE_COMMAND, .tools = GEMINI_SHELL_TOOL},
                {"AfterTool", EVENT_AFTER_COMMAND, GEMINI_SHELL_TOOL,
                 .read_result = gemini_read_result},
                {"AfterTool", EVENT_AFTER_EDIT, .tools = GEMINI_EDIT_TOOLS},
                {0},
            },
        .answers =
            &(const struct answer_forms){NESTED_CONTEXT, "{\"decision\":\"deny\",\"reason\":?text}",
                                         .escapes_angles = true},
        .misses_subfolders = true,
        .resumes_unbriefed = true,
        .find_subagent = gemini_find_subagent,
        .approvals = "trust the folder (--skip-trust loads neither the hooks nor the server)",
        .transcripts = {".gemini/tmp"},
        .transcript_marks = "sessionId projectHash",
        .read_record = gemini_read_record,
    },
    {
        .name = "copilot",
        .title = "Copilot CLI",
        .program = "copilot",
        .user_folder = ".copilot",
        .folder_variable = "COPILOT_HOME",
        .server_file = {".github/mcp.json", ".copilot/mcp-config.json"},
        .servers_key = "mcpServers",
        .server_entry = {"{" STDIO_SERVER ",\"tools\":[\"*\"]}"},
        .hooks_file = {".github/hooks/reflect.json", ".copilot/hooks/reflect.json"},
        .hooks_layout = HOOKS_FLAT,
        .handler = COMMAND_HANDLER,
        .events =
            (const struct hook_event[]){
                {"SessionStart", .kind = EVENT_START},
                {"SubagentStart", EVENT_START, .mark = "agentName"},
                {"PreCompact", .kind = EVENT_BEFORE_COMPACTION},
                {"UserPromptSubmit", .kind = EVENT_PROMPT},
                {"PreToolUse", EVENT_BEFORE_COMMAND, .tools = "Bash"},
                {"PostToolUse", EVENT_AFTER_COMMAND, "Bash", copilot_read_result, "toolResult"},
                {"PostToolUse", EVENT_AFTER_COMMAND, "read_bash",
                 .read_result = copilot_read_shell},
                {"PostToolUse", EVENT_AFTER_EDIT, .tools = "Edit|Write"},
                {0},
            },
        .answers = &(const struct answer_forms){.context = "{\"additionalContext\":?text}",
                                                .refusal = NESTED_REFUSAL},
        .resumes_unbriefed = true,
        .has_sent = copilot_has_sent,
        .approvals = "trust the folder, and approve the tools when asked",
        .transcripts = {".copilot/session-state"},
        .transcript_marks = "type data timestamp",
        .read_record = copilot_read_record,
    },
    {
        .name = "opencode",
        .title = "OpenCode",
        .program = "opencode",
        .user_folder = "opencode",
        .user_folder_is = IN_XDG_CONFIG,
        .dialect = JSON_WITH_TRAILING_COMMAS,
        .server_file = {"opencode.json", "opencode/opencode.json"},
        .servers_key = "mcp",
        .server_entry = {"{\"type\":\"local\",\"command\":[?command]}"},
        .hooks_file = {".opencode/plugins/reflect.js", "opencode/plugins/reflect.js"},
        .hooks_layout = HOOKS_IN_SCRIPT,
        /* As cli/install/opencode_plugin.js sends them. */
        .events =
            (const struct hook_event[]){
                {"SessionStart", .kind = EVENT_START},
                {"UserPromptSubmit", .kind = EVENT_PROMPT},
                {"PreToolUse", EVENT_BEFORE_COMMAND, .tools = "bash"},
                {"PostToolUse", EVENT_AFTER_COMMAND, "bash", .read_result = opencode_read_result},
                {"PostToolUse", EVENT_AFTER_EDIT, .tools = OPENCODE_EDIT_TOOLS},
                {0},
            },
        .answers = &nested_answers,
        .transcripts = {"opencode/opencode.db"},
        .transcripts_are = IN_XDG_DATA,
        .transcript_marks = "info messages",
        .read_record = opencode_read_record,
    },
    {
        .name = "cursor",
        .title = "Cursor",
        .program = "cursor",
        .user_folder = ".cursor",
        .dialect = JSON_WITH_TRAILING_COMMAS,
        .server_file = {".cursor/mcp.json", ".cursor/mcp.json"},
        .servers_key = "mcpServers",
        /* It may start the user's servers in the home folder. */
        .server_entry = {"{" STDIO_SERVER "}", "{\"type\":\"stdio\",\"command\":?command,"
                                               "\"args\":[\"--project\",\"${workspaceFolder}\"]}"},
        .hooks_file = {".cursor/hooks.json", ".cursor/hooks.json"},
        .hooks_layout = HOOKS_FLAT,
        .handler = "\"command\":?command,\"timeout\":10",
        .events =
            (const struct hook_event[]){
                {"sessionStart", .kind = EVENT_START},
                {"beforeSubmitPrompt", .kind = EVENT_PROMPT},
                {"postToolUse", EVENT_AFTER_COMMAND, "Shell", .read_result = cursor_read_result},
                {"postToolUseFailure", EVENT_AFTER_COMMAND, "Shell",
                 .read_result = cursor_read_failure},
                {0},
            },
        .answers = &(const struct answer_forms){.context = "{\"additional_context\":?text}"},
        .may_start_twice = true,
        .has_sent = cursor_has_sent,
        .approvals = "approve the server when asked",
    },
    {
        .name = "claude-desktop",
        .title = "Claude Desktop",
        .user_folder = "Claude",
        .user_folder_is = IN_APPLICATION_SETTINGS,
        .server_file = {NULL, "Claude/claude_desktop_config.json"},
        .servers_key = "mcpServers",
        .server_entry = {"{\"command\":?command,\"args\":[]}"},
    },
    {
        .name = "vscode",
        .title = "VS Code",
        .program = "code",
        .user_folder = "Code",
        .user_folder_is = IN_APPLICATION_SETTINGS,
        .dialect = JSON_WITH_TRAILING_COMMAS,
        .server_file = {".vscode/mcp.json", "Code/User/mcp.json"},
        .servers_key = "servers",
        /* It starts the user's servers in the home folder, where ours asks for the roots. With
         * ${workspaceFolder} here, it would not start ours while no folder is open. */
        .server_entry = {"{" STDIO_SERVER "}"},
        .approvals = "trust the server when asked",
    },
    {0},
};
