/* Copilot CLI. A result is text that ends in a line with the exit code. It also runs the hooks in
 * Claude Code's settings, with its own payloads. */
#include "agents/dialects/dialects.h"

static void read_text(struct arena *arena, struct span text, struct finished_command *command) {
    struct span end = last_line(span_trim_end(text));
    struct span status = text_between(end, " completed with", ">");
    if (!span_starts(end, "<shellId: ") ||
        !read_exit_line(status, " exit code ", &command->ending)) {
        return;
    }
    command->output = span_head(text, (size_t)(end.data - text.data));
    if (span_starts(text, "Output too large to read at once")) {
        read_output_file(arena, arena_copy(arena, text_between(text, " Saved to: ", "\n")),
                         command);
    }
}

void copilot_read_result(struct arena *arena, const struct json *payload,
                         struct finished_command *command) {
    const struct json *result = first_member(payload, "tool_result toolResult");
    read_text(arena, member_text(result, "text_result_for_llm textResultForLlm"), command);
}

bool copilot_has_sent(const struct json *payload) {
    return json_member(payload, "timestamp") && !json_member(payload, "transcript_path");
}

void copilot_read_record(struct transcript *transcript, const struct json *record) {
    struct arena *arena = &transcript->record_arena;
    const struct json *data = json_member(record, "data");
    const char *time = member_text(record, "timestamp").data;
    struct span type = member_text(record, "type");
    struct finished_command step =
        transcript_step(transcript, NULL, member_text(data, "toolCallId").data, time);
    /* To the hook, a subagent is a session. */
    const char *subagent = member_text(record, "agentId").data;
    step.conversation = subagent ? subagent : step.conversation;
    if (span_is(type, "session.start")) {
        transcript_describe(transcript, member_text(data, "sessionId").data,
                            member_text(json_member(data, "context"), "cwd").data, time);
    } else if (span_is(type, "tool.execution_start")) {
        struct span tool = member_text(data, "toolName");
        if (span_is(tool, "bash")) {
            read_arguments(arena, json_member(data, "arguments"), &step);
        }
        if (step.command.size || tools_include("edit|create|apply_patch", tool)) {
            transcript_wait(transcript, &step);
        }
    } else if (span_is(type, "tool.execution_complete") && transcript_resume(transcript, &step)) {
        /* `content` may go on with what a hook added. */
        read_text(arena, member_text(json_member(data, "result"), "detailedContent content"),
                  &step);
        transcript_add(transcript, &step);
    }
}
