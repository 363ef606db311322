/* Codex. Its hook gets no exit code, and of a slow command only what the last poll printed. Both
 * are in the transcript by then. */
#include "agents/dialects/dialects.h"

enum { MOST_HEADER_LINES = 6, ITEM_IS_WITHIN_BYTES = 1024 * 1024 };

static bool has_gap(struct span output) {
    return span_has(output, " tokens truncated\xe2\x80\xa6") ||
           span_has(output, "... command output truncated for persistence ...");
}

/* The text that the model gets may have a line after the output, or lines up to "Output:". */
static void read_text(struct finished_command *command) {
    struct span end = last_line(span_trim_end(command->output));
    if (read_exit_line(end, "Process exited with code ", &command->ending)) {
        command->output.size = (size_t)(end.data - command->output.data);
        return;
    }
    struct span rest = command->output;
    bool has_header = false;
    for (int i = 0; i < MOST_HEADER_LINES && rest.size; i++) {
        struct span line = span_take_until(&rest, '\n');
        if (span_starts(line, "Process running with session") ||
            span_starts(line, "aborted by user")) {
            command->output = (struct span){0};
            return;
        }
        if (read_exit_line(line, "Process exited with code ", &command->ending) ||
            (i == 0 && read_exit_line(line, "Exit code: ", &command->ending)) ||
            (has_header && span_is(line, "Output:"))) {
            command->output = rest;
            has_header = true;
        }
    }
}

/* False when the item has no exit code, as when the command was declined. */
static bool read_item(const struct json *item, struct finished_command *command) {
    read_exit_code(json_member(item, "exit_code"), &command->ending);
    if (command->ending.has_exit_code) {
        struct span output = member_text(item, "aggregated_output");
        command->output = output.data ? output : span_of("");
        command->is_cut = has_gap(output);
    }
    return command->ending.has_exit_code;
}

void codex_read_result(struct arena *arena, const struct json *payload,
                       struct finished_command *command) {
    const struct json *record = find_recent_record(arena, payload, ITEM_IS_WITHIN_BYTES,
                                                   command->key, "\"CommandExecution\"");
    const struct json *item = json_member(json_member(record, "payload"), "item");
    if (item && span_is(member_text(item, "id"), command->key) && read_item(item, command)) {
        return;
    }
    read_streams(arena, json_member(payload, "tool_response"), command);
    read_text(command);
    command->is_cut = !command->ending.has_exit_code || has_gap(command->output);
}

static const char *path_of_url(struct arena *arena, struct span url) {
    if (!span_take(&url, "file://")) {
        return url.data;
    }
    struct buffer path = {0};
    while (url.size) {
        buffer_add(&path, span_take_until(&url, '%'));
        int high = url.size >= 2 ? ascii_hex_value(url.data[0]) : -1;
        int low = url.size >= 2 ? ascii_hex_value(url.data[1]) : -1;
        if (high >= 0 && low >= 0) {
            buffer_add_char(&path, (char)(high * 16 + low));
            url = span_from(url, 2);
        }
    }
    return arena_take(arena, &path).data;
}

static void read_completed_item(struct transcript *transcript, const struct json *item,
                                struct finished_command step) {
    struct arena *arena = &transcript->record_arena;
    struct span type = member_text(item, "type");
    step.key = member_text(item, "id").data;
    if (span_is(type, "CommandExecution")) {
        const char *directory = path_of_url(arena, member_text(item, "cwd"));
        step.directory = directory ? directory : step.directory;
        transcript->has_whole_commands = true;
        read_arguments(arena, item, &step);
        read_item(item, &step);
    }
    if (step.command.size || span_is(type, "FileChange")) {
        transcript_add(transcript, &step);
    }
}

/* Older versions kept only the model's calls, and the text that it got back. */
static void read_model_item(struct transcript *transcript, const struct json *item,
                            struct finished_command step) {
    struct arena *arena = &transcript->record_arena;
    struct span tool = member_text(item, "name");
    struct json *arguments = NULL;
    struct error ignored;
    step.key = member_text(item, "call_id").data;
    if (span_is(tool, "apply_patch")) {
        transcript_add(transcript, &step);
    } else if (tools_include("exec_command|shell|shell_command", tool)) {
        json_parse(arena, member_text(item, "arguments"), &arguments, &ignored);
        read_arguments(arena, arguments, &step);
        transcript_wait(transcript, &step);
    } else if (transcript_resume(transcript, &step) && step.command.size) {
        step.output = member_text(item, "output");
        read_text(&step);
        step.is_cut = has_gap(step.output);
        step.output = step.ending.has_exit_code ? step.output : (struct span){0};
        transcript_add(transcript, &step);
    }
}

void codex_read_record(struct transcript *transcript, const struct json *record) {
    const struct json *payload = json_member(record, "payload");
    const char *time = member_text(record, "timestamp").data;
    struct span type = member_text(record, "type");
    struct finished_command step = transcript_step(transcript, NULL, NULL, time);
    if (span_is(type, "session_meta")) {
        const char *name =
            conversation_name(&transcript->record_arena, member_text(payload, "session_id id").data,
                              member_text(payload, "id").data);
        transcript_describe(transcript, name, member_text(payload, "cwd").data, time);
    } else if (span_is(member_text(payload, "type"), "item_completed")) {
        read_completed_item(transcript, json_member(payload, "item"), step);
    } else if (span_is(type, "response_item") && !transcript->has_whole_commands) {
        read_model_item(transcript, payload, step);
    }
}
