/* Where each agent puts a command's output and exit code. */
#include "hook/event.h"

enum { MOST_HEADER_LINES = 6 };

static const struct command_result no_result = {0};

static struct span member_text(const struct json *object, const char *key) {
    const struct json *value = json_member(object, key);
    return json_text(value) ? value->string : (struct span){0};
}

/* Whether the line is the label and a number, which becomes the exit code. */
static bool read_exit_line(struct span line, const char *label, struct ending *ending) {
    int status = 0;
    if (!span_take(&line, label)) {
        return false;
    }
    bool is_negative = span_take(&line, "-");
    if (!span_take_int(&line, &status) || span_trim(line).size) {
        return false;
    }
    *ending = (struct ending){.has_exit_code = true, .exit_code = is_negative ? -status : status};
    return true;
}

static struct span last_line(struct span text) {
    size_t start = text.size;
    while (start && text.data[start - 1] != '\n') {
        start--;
    }
    return span_from(text, start);
}

/* An object with the streams and perhaps the exit code, or just the text. */
static struct command_result read_streams(struct arena *arena, const struct json *response,
                                          struct ending ending) {
    if (json_text(response)) {
        return (struct command_result){response->string, ending};
    }
    if (!json_has_type(response, JSON_OBJECT) ||
        json_is_true(json_member(response, "interrupted")) ||
        member_text(response, "backgroundTaskId").size) {
        return no_result;
    }
    static const char *const code_keys[] = {"exitCode", "exit_code"};
    for (size_t i = 0; i < COUNT_OF(code_keys); i++) {
        const struct json *status = json_member(response, code_keys[i]);
        if (json_has_type(status, JSON_NUMBER)) {
            ending = (struct ending){.has_exit_code = true, .exit_code = json_int(status, 1)};
        }
    }
    /* Their order is lost, and tools print their progress on stderr before their result. */
    struct span output = member_text(response, "output");
    struct buffer both = {0};
    buffer_add(&both, member_text(response, "stderr"));
    buffer_add_text(&both, both.size ? "\n" : "");
    buffer_add(&both, output.data ? output : member_text(response, "stdout"));
    return (struct command_result){arena_take(arena, &both), ending};
}

static struct command_result read_claude_result(struct arena *arena, const struct json *payload) {
    return read_streams(arena, json_member(payload, "tool_response"),
                        (struct ending){.has_exit_code = true});
}

static struct command_result read_claude_failure(struct arena *arena, const struct json *payload) {
    (void)arena;
    struct command_result result = {.output = member_text(payload, "error")};
    struct span rest = result.output;
    if (read_exit_line(span_take_until(&rest, '\n'), "Exit code ", &result.ending)) {
        result.output = rest;
    } else if (!span_trim(result.output).size || span_starts(result.output, "Command timed out")) {
        return no_result;
    }
    return result;
}

/* Most versions give the bare output. Some add a line after it, or lines up to "Output:". */
static struct command_result read_codex_result(struct arena *arena, const struct json *payload) {
    struct command_result result =
        read_streams(arena, json_member(payload, "tool_response"), (struct ending){0});
    struct span end = last_line(span_trim_end(result.output));
    if (read_exit_line(end, "Process exited with code ", &result.ending)) {
        result.output.size = (size_t)(end.data - result.output.data);
        return result;
    }
    struct span rest = result.output;
    bool has_header = false;
    for (int i = 0; i < MOST_HEADER_LINES && rest.size; i++) {
        struct span line = span_take_until(&rest, '\n');
        if (span_starts(line, "Process running with session") ||
            span_starts(line, "aborted by user")) {
            return no_result;
        }
        if (read_exit_line(line, "Process exited with code ", &result.ending) ||
            (i == 0 && read_exit_line(line, "Exit code: ", &result.ending)) ||
            (has_header && span_is(line, "Output:"))) {
            result.output = rest;
            has_header = true;
        }
    }
    return result;
}

/* "Output: ...", then lines about the process, inside a tag. Success has no "Exit Code:". */
static struct command_result read_gemini_result(struct arena *arena, const struct json *payload) {
    (void)arena;
    const struct json *response = json_member(payload, "tool_response");
    struct span text = span_trim(member_text(response, "llmContent"));
    if (span_starts(text, "<untrusted_context")) {
        span_take_until(&text, '\n');
    }
    if (!span_take(&text, "Output:") ||
        json_has_type(json_member(response, "error"), JSON_OBJECT)) {
        return no_result;
    }
    struct ending ending = {.has_exit_code = true};
    for (bool is_trailer = true; is_trailer && text.size;) {
        struct span line = last_line(text);
        if (span_starts(line, "Signal: ") && !span_ends(line, "(none)")) {
            return no_result;
        }
        bool is_exit_line = read_exit_line(line, "Exit Code: ", &ending);
        is_trailer = span_is(line, "</untrusted_context>") || span_is(line, "Signal: (none)") ||
                     span_starts(line, "Process Group PGID: ") ||
                     span_starts(line, "Background PIDs: ");
        if (is_trailer || is_exit_line) {
            text = span_trim_end(span_head(text, text.size - line.size));
        }
    }
    span_take(&text, " ");
    return (struct command_result){span_is(text, "(empty)") ? span_of("") : text, ending};
}

/* The result is JSON inside a string. */
static struct command_result read_cursor_result(struct arena *arena, const struct json *payload) {
    struct json *response = json_member(payload, "tool_output");
    struct json *inner = NULL;
    struct error ignored;
    if (json_text(response) && json_parse(arena, response->string, &inner, &ignored) == SQLITE_OK &&
        json_has_type(inner, JSON_OBJECT)) {
        response = inner;
    }
    return read_streams(arena, response, (struct ending){.has_exit_code = true});
}

/* The exit code is given only in place of an empty output. */
static struct command_result read_cursor_failure(struct arena *arena, const struct json *payload) {
    (void)arena;
    struct span type = member_text(payload, "failure_type");
    if (type.size && !span_is(type, "error")) {
        return no_result;
    }
    struct command_result result = {member_text(payload, "error_message"),
                                    {.has_exit_code = true, .exit_code = 1}};
    if (read_exit_line(result.output, "Command failed with exit code ", &result.ending)) {
        result.output = span_of("");
    }
    return result;
}

const struct hook_dialect hook_dialects[] = {
    {
        .agent = "claude-code",
        .shell_tool = "Bash",
        .start_event = "SessionStart",
        .prompt_event = "UserPromptSubmit",
        .command_event = "PostToolUse",
        .failure_event = "PostToolUseFailure",
        .read_result = read_claude_result,
        .read_failure = read_claude_failure,
    },
    {
        .agent = "codex",
        .shell_tool = "Bash",
        .start_event = "SessionStart",
        .prompt_event = "UserPromptSubmit",
        .command_event = "PostToolUse",
        .read_result = read_codex_result,
    },
    {
        .agent = "gemini",
        .shell_tool = "run_shell_command",
        .start_event = "SessionStart",
        .prompt_event = "BeforeAgent",
        .command_event = "AfterTool",
        .read_result = read_gemini_result,
    },
    {
        .agent = "cursor",
        .shell_tool = "Shell",
        .start_event = "sessionStart",
        .prompt_event = "beforeSubmitPrompt",
        .command_event = "postToolUse",
        .failure_event = "postToolUseFailure",
        .read_result = read_cursor_result,
        .read_failure = read_cursor_failure,
        .has_flat_context = true,
        .may_call_twice = true,
    },
    {0},
};
