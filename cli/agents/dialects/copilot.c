/* Copilot CLI. A result is text that ends in a line with the exit code. A slow command goes on in a
 * numbered shell, whose output the model reads later. Copilot also runs the hooks in Claude Code's
 * settings, with its own payloads. */
#include "agents/dialects/dialects.h"
#include "host/files.h"

enum { CALL_IS_WITHIN_BYTES = 4 * 1024 * 1024 };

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
        if (command->output.data == text.data) { /* Copilot removes the file when it exits */
            command->output = span_trim_end(command->output);
            mark_end_as_lost(arena, command);
        }
    }
}

void copilot_read_result(struct arena *arena, const struct json *payload,
                         struct finished_command *command) {
    const struct json *result = first_member(payload, "tool_result toolResult");
    read_text(arena, member_text(result, "text_result_for_llm textResultForLlm"), command);
}

static const char *shell_key(struct arena *arena, struct span id) {
    return arena_printf(arena, "shell %.*s", (int)id.size, id.data ? id.data : "");
}

/* Gives the step the command that was left running in this shell. */
static bool resume_shell(struct transcript *transcript, struct span id,
                         struct finished_command *step) {
    const char *key = step->key;
    step->key = shell_key(&transcript->record_arena, id);
    bool is_found = transcript_resume(transcript, step);
    step->key = key;
    return is_found;
}

void copilot_read_shell(struct arena *arena, const struct json *payload,
                        struct finished_command *command) {
    copilot_read_result(arena, payload, command);
    if (!command->output.data) {
        return;
    }
    struct transcript transcript = {.agent = agent_named("copilot")};
    const char *folder = path_join(arena, agent_transcripts_path(arena, transcript.agent, 0),
                                   member_text(payload, "parent_agent_id session_id").data);
    bool is_whole = false;
    transcript_feed(&transcript, read_file_end(arena, path_join(arena, folder, "events.jsonl"),
                                               CALL_IS_WITHIN_BYTES, &is_whole));
    struct finished_command found = {0};
    resume_shell(&transcript, member_text(json_member(payload, "tool_input"), "shellId"), &found);
    command->command = span_of(arena_copy(arena, found.command));
    transcript_free(&transcript);
}

bool copilot_has_sent(const struct json *payload) {
    return json_member(payload, "timestamp") && !json_member(payload, "transcript_path");
}

static void read_outcome(struct transcript *transcript, const struct json *result,
                         struct finished_command step) {
    struct arena *arena = &transcript->record_arena;
    /* `content` may go on with what a hook added. */
    struct span text = member_text(result, "detailedContent content");
    struct span end = last_line(span_trim_end(text));
    struct span shell = text_between(end, "shellId: ", ">");
    shell = span_take_until(&shell, ' ');
    if (!transcript_resume(transcript, &step)) {
        if (span_starts(end, "<shellId: ") && resume_shell(transcript, shell, &step)) {
            read_text(arena, text, &step);
            transcript_add(transcript, &step);
        }
    } else if (step.command.size && span_starts(end, "<command ")) {
        step.key = shell_key(arena, shell);
        transcript_wait(transcript, &step);
    } else {
        read_text(arena, text, &step);
        transcript_add(transcript, &step);
    }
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
    } else if (span_is(type, "tool.execution_complete")) {
        read_outcome(transcript, json_member(data, "result"), step);
    }
}
