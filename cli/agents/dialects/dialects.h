/* Each agent's way of telling what a command did, in a hook's payload and in a transcript. */
#pragma once

#include "agents/transcript.h"

#define CLAUDE_EDIT_TOOLS "Edit|Write|MultiEdit|NotebookEdit"
#define GEMINI_SHELL_TOOL "run_shell_command"
#define GEMINI_EDIT_TOOLS "replace|write_file"
#define OPENCODE_EDIT_TOOLS "edit|write|multiedit|patch|apply_patch"

result_reader claude_read_result;
result_reader claude_read_failure;
result_reader claude_read_notification;
result_reader codex_read_result;
result_reader gemini_read_result;
result_reader copilot_read_result;
result_reader copilot_read_shell;
result_reader opencode_read_result;
result_reader cursor_read_result;
result_reader cursor_read_failure;

bool copilot_has_sent(const struct json *payload);
bool cursor_has_sent(const struct json *payload);
const char *gemini_find_subagent(struct arena *arena, const struct json *payload);

void claude_read_record(struct transcript *transcript, const struct json *record);
void codex_read_record(struct transcript *transcript, const struct json *record);
void gemini_read_record(struct transcript *transcript, const struct json *record);
void copilot_read_record(struct transcript *transcript, const struct json *record);
void opencode_read_record(struct transcript *transcript, const struct json *record);
