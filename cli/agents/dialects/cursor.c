/* Cursor. It also runs the hooks in Claude Code's settings, with its own payloads. */
#include "agents/dialects/dialects.h"

bool cursor_has_sent(const struct json *payload) {
    return json_member(payload, "cursor_version");
}

/* The result is JSON inside a string. */
void cursor_read_result(struct arena *arena, const struct json *payload,
                        struct finished_command *command) {
    struct json *response = json_member(payload, "tool_output");
    struct json *inner = NULL;
    struct error ignored;
    if (json_text(response) && json_parse(arena, response->string, &inner, &ignored) == SQLITE_OK &&
        json_has_type(inner, JSON_OBJECT)) {
        response = inner;
    }
    command->ending.has_exit_code = true;
    read_streams(arena, response, command);
}

/* The exit code is given only in place of an empty output. */
void cursor_read_failure(struct arena *arena, const struct json *payload,
                         struct finished_command *command) {
    (void)arena;
    struct span type = member_text(payload, "failure_type");
    if (type.size && !span_is(type, "error")) {
        return;
    }
    command->output = member_text(payload, "error_message");
    command->ending = (struct ending){.has_exit_code = true, .exit_code = 1};
    if (read_exit_line(command->output, "Command failed with exit code ", &command->ending)) {
        command->output = span_of("");
    }
}
