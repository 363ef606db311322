/* Claude Code. A failure has an event of its own, long output is cut or put in a file, and a
 * command that went to the background ends in a prompt that the agent writes itself. */
#include "agents/dialects/dialects.h"

enum { LONGEST_KEPT_OUTPUT = 30000, CALL_IS_WITHIN_BYTES = 16 * 1024 * 1024 };

static void read_success(struct arena *arena, const struct json *response,
                         struct finished_command *command) {
    if (member_text(response, "backgroundTaskId").size) {
        return;
    }
    /* Bare text comes from Codex, which can load Claude Code's plugins. */
    command->ending.has_exit_code = json_has_type(response, JSON_OBJECT);
    /* When the line ends in `grep`, `diff` or the like, exit code 1 is reported as a success,
     * whichever of its commands gave it. */
    command->ending.exit_code = member_text(response, "returnCodeInterpretation").size > 0;
    read_streams(arena, response, command);
    const char *file = member_text(response, "persistedOutputPath").data;
    command->is_cut = !command->ending.has_exit_code;
    if (file && command->output.data) {
        read_output_file(arena, file, command);
    }
}

static void read_failure(struct arena *arena, struct span text, struct finished_command *command) {
    struct span rest = text;
    if (read_exit_line(span_take_until(&rest, '\n'), "Exit code ", &command->ending)) {
        command->output = rest;
    }
    struct span count = text_between(text, "\n... [", " characters truncated] ...");
    int removed = 0;
    command->is_cut = count.data;
    /* Before it takes out the middle, it drops all that follows a limit, in mid-line. */
    if (command->output.data && span_take_int(&count, &removed) &&
        (size_t)removed + text.size >= LONGEST_KEPT_OUTPUT) {
        mark_end_as_lost(arena, command);
    }
}

void claude_read_result(struct arena *arena, const struct json *payload,
                        struct finished_command *command) {
    read_success(arena, json_member(payload, "tool_response"), command);
}

void claude_read_failure(struct arena *arena, const struct json *payload,
                         struct finished_command *command) {
    struct span text = member_text(payload, "error");
    read_failure(arena, text, command);
    if (!command->output.data && span_trim(text).size && !span_starts(text, "Command timed out")) {
        command->output = text; /* the shell did not start */
    }
}

static struct span notified_key(struct span text) {
    return span_starts(text, "<task-notification>")
               ? text_between(text, "<tool-use-id>", "</tool-use-id>")
               : (struct span){0};
}

static void read_notified_result(struct arena *arena, struct span text,
                                 struct finished_command *command) {
    struct span summary = text_between(text, "<summary>", "</summary>");
    for (size_t at = 0; (at = span_find(summary, "exit code ")) != SPAN_NOT_FOUND;) {
        summary = span_from(summary, at + strlen("exit code "));
        command->ending.has_exit_code = span_take_int(&summary, &command->ending.exit_code) &&
                                        (!summary.size || span_is(summary, ")"));
    }
    if (!command->ending.has_exit_code) {
        return;
    }
    struct span file = text_between(text, "<output-file>", "</output-file>");
    read_output_file(arena, arena_copy(arena, file), command);
    struct span end = last_line(span_trim_end(command->output));
    if (span_starts(end, "[exited with code ")) {
        command->output.size = (size_t)(end.data - command->output.data);
    }
}

static struct span without_entities(struct arena *arena, struct span text) {
    struct buffer plain = {0};
    while (text.size) {
        if (span_take(&text, "&lt;")) {
            buffer_add_char(&plain, '<');
        } else if (span_take(&text, "&gt;")) {
            buffer_add_char(&plain, '>');
        } else if (span_take(&text, "&amp;")) {
            buffer_add_char(&plain, '&');
        } else {
            buffer_add(&plain, span_head(text, 1));
            text = span_from(text, 1);
        }
    }
    return arena_take(arena, &plain);
}

static const struct json *blocks_of(const struct json *record) {
    return json_items(json_member(json_member(record, "message"), "content"));
}

/* The summary quotes the command only if the model gave no description, so the transcript comes
 * first. */
void claude_read_notification(struct arena *arena, const struct json *payload,
                              struct finished_command *command) {
    struct span text = member_text(payload, "prompt");
    command->key = arena_copy(arena, notified_key(text));
    if (!command->key) {
        return;
    }
    struct span quoted = text_between(text, "<summary>Background command \"", "</summary>");
    while (quoted.size && quoted.data[--quoted.size] != '"') {
    }
    if (!quoted.size) {
        return;
    }
    command->command = without_entities(arena, quoted);
    const struct json *record =
        find_recent_record(arena, payload, CALL_IS_WITHIN_BYTES, command->key, "\"tool_use\"");
    for (const struct json *block = blocks_of(record); block; block = block->next) {
        if (span_is(member_text(block, "id"), command->key)) {
            command->directory = member_text(record, "cwd").data;
            read_arguments(arena, json_member(block, "input"), command);
        }
    }
    read_notified_result(arena, text, command);
}

static void read_call(struct transcript *transcript, const struct json *block,
                      struct finished_command step) {
    struct span tool = member_text(block, "name");
    step.key = member_text(block, "id").data;
    if (span_is(tool, "Bash")) {
        read_arguments(&transcript->record_arena, json_member(block, "input"), &step);
    }
    if (step.command.size || tools_include(CLAUDE_EDIT_TOOLS, tool)) {
        transcript_wait(transcript, &step);
    }
}

/* An error with no exit code is a call that was refused or interrupted. */
static void read_outcome(struct transcript *transcript, const struct json *block,
                         const struct json *details, struct finished_command step) {
    step.key = member_text(block, "tool_use_id").data;
    if (!transcript_resume(transcript, &step)) {
        return;
    }
    const struct json *content = json_member(block, "content");
    struct span text =
        json_text(content) ? content->string : member_text(json_items(content), "text");
    text = text.data ? text : span_of("");
    bool is_error = json_is_true(json_member(block, "is_error"));
    if (!step.command.data) { /* an edit */
        step.key = is_error ? NULL : step.key;
    } else if (is_error) {
        read_failure(&transcript->record_arena, text, &step);
    } else if (member_text(details, "backgroundTaskId").size) {
        transcript_wait(transcript, &step);
    } else if (json_has_type(details, JSON_OBJECT)) {
        read_success(&transcript->record_arena, details, &step);
    } else if (!span_starts(text, "Command running in background")) {
        step.output = text;
        step.ending.has_exit_code = true;
        step.is_cut = span_starts(text, "<persisted-output>");
    }
    transcript_add(transcript, &step);
}

void claude_read_record(struct transcript *transcript, const struct json *record) {
    if (json_member(record, "forkedFrom")) {
        return; /* a copy from another conversation */
    }
    struct arena *arena = &transcript->record_arena;
    const char *time = member_text(record, "timestamp").data;
    const char *directory = member_text(record, "cwd").data;
    transcript_describe(transcript, member_text(record, "sessionId").data, directory, time);
    struct finished_command step =
        transcript_step(transcript, member_text(record, "agentId").data, NULL, time);
    step.directory = directory ? directory : step.directory;
    for (const struct json *block = blocks_of(record); block; block = block->next) {
        struct span type = member_text(block, "type");
        if (span_is(type, "tool_use")) {
            read_call(transcript, block, step);
        } else if (span_is(type, "tool_result")) {
            read_outcome(transcript, block, json_member(record, "toolUseResult"), step);
        }
    }
    struct span queued = member_text(record, "content");
    step.key = arena_copy(arena, notified_key(queued));
    if (transcript_resume(transcript, &step)) {
        read_notified_result(arena, queued, &step);
        transcript_add(transcript, &step);
    }
}
