/* OpenCode. Our plugin passes on a tool's state as it is, and a transcript holds the same. */
#include "agents/dialects/dialects.h"

static void read_state(struct arena *arena, const struct json *state,
                       struct finished_command *command) {
    const struct json *details = json_member(state, "metadata");
    struct span output = member_text(details, "output");
    struct span shown = member_text(state, "output");
    read_exit_code(json_member(details, "exit"), &command->ending);
    if (!command->ending.has_exit_code && !span_has(shown, "after exceeding timeout")) {
        return;
    }
    command->output = span_is(output, "(no output)") || !output.size ? span_of("") : output;
    /* Past a size, `metadata.output` holds only the end. */
    if (span_starts(output, "...\n\n")) {
        command->output = shown;
    }
    if (json_is_true(json_member(details, "truncated"))) {
        read_output_file(arena, member_text(details, "outputPath").data, command);
    }
    command->is_cut |= !command->ending.has_exit_code;
}

void opencode_read_result(struct arena *arena, const struct json *payload,
                          struct finished_command *command) {
    read_state(arena, json_member(payload, "tool_response"), command);
}

static const char *time_in(struct arena *arena, const struct json *owner, const char *key) {
    const struct json *time = json_member(json_member(owner, "time"), key);
    return time ? time_of_milliseconds(arena, time->number) : NULL;
}

static void read_part(struct transcript *transcript, const struct json *part) {
    struct arena *arena = &transcript->record_arena;
    const struct json *state = json_member(part, "state");
    struct span tool = member_text(part, "tool");
    struct finished_command step = transcript_step(
        transcript, NULL, member_text(part, "callID").data, time_in(arena, state, "end"));
    if (span_is(tool, "bash")) {
        read_arguments(arena, json_member(state, "input"), &step);
        read_state(arena, state, &step);
    }
    if (step.command.size || tools_include(OPENCODE_EDIT_TOOLS, tool)) {
        transcript_add(transcript, &step);
    }
}

/* A row of its database, or the head or a message of what `opencode export` prints. */
void opencode_read_record(struct transcript *transcript, const struct json *record) {
    const struct json *info = json_member(record, "info");
    transcript_describe(transcript, member_text(info, "id").data,
                        member_text(info, "directory").data,
                        time_in(&transcript->record_arena, info, "created"));
    read_part(transcript, record);
    for (const struct json *part = json_items(json_member(record, "parts")); part;
         part = part->next) {
        read_part(transcript, part);
    }
}
