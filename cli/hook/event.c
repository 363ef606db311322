#include "hook/event.h"

#include "agents/payload.h"
#include "host/files.h"

/* Some agents also run the hooks in Claude Code's settings. */
static const struct agent *sender_of(const struct agent *named, const struct json *payload) {
    for (const struct agent *agent = known_agents; agent->name; agent++) {
        if (named == agent_named("claude-code") && agent->has_sent && agent->has_sent(payload)) {
            return agent;
        }
    }
    return named;
}

static const struct hook_event *row_of(const struct agent *agent, const struct json *payload) {
    struct span name = member_text(payload, "hook_event_name");
    struct span tool = member_text(payload, "tool_name toolName");
    for (const struct hook_event *row = agent->events; row->name; row++) {
        bool is_named = name.size ? span_is_ignoring_case(name, row->name)
                                  : row->mark && json_member(payload, row->mark);
        if (is_named && (!row->tools || tools_include(row->tools, tool))) {
            return row;
        }
    }
    return NULL;
}

static void read_conversation(struct arena *arena, const struct json *payload,
                              struct event *event) {
    const char *session = member_text(payload, "conversation_id session_id sessionId").data;
    const char *subagent = member_text(payload, "agent_id").data;
    if (event->agent->find_subagent) {
        subagent = event->agent->find_subagent(arena, payload);
        event->had_no_start = subagent;
    }
    event->conversation = conversation_name(arena, session, subagent);
}

/* An agent that has no id for a call gives the same time to each hook that it runs for it. */
static const char *key_of(struct arena *arena, const struct json *payload, struct span command) {
    const char *id = member_text(payload, "tool_use_id").data;
    const char *time = member_text(payload, "timestamp").data;
    if (id || !time) {
        return id;
    }
    return arena_printf(arena, "%s %llx", time, (unsigned long long)span_hash(command));
}

/* Gemini and Copilot put what the start hook said before the first prompt. */
static struct span without_own_text(struct span prompt) {
    for (;;) {
        prompt = span_trim_start(prompt);
        struct span inside = text_between(prompt, "<hook_context>", "</hook_context>");
        if (span_starts(prompt, "<hook_context>") && inside.data) {
            prompt = span_from(prompt, inside.size + strlen("<hook_context></hook_context>"));
        } else if (span_starts(prompt, OWN_LINE_PREFIX) && span_has(prompt, "\n")) {
            span_take_until(&prompt, '\n');
        } else {
            return prompt;
        }
    }
}

static void read_prompt(const struct json *payload, struct event *event) {
    event->prompt = without_own_text(member_text(payload, "prompt"));
    if (event->command.output.data) {
        event->kind = EVENT_AFTER_COMMAND;
    } else if (!event->prompt.size || span_starts(event->prompt, "<task-notification>") ||
               span_is(member_text(payload, "source"), "system")) {
        event->kind = EVENT_OTHER;
    }
}

static void add_file(struct arena *arena, struct event *event, struct span name) {
    const char *path = arena_copy(arena, span_trim(name));
    const char **files = arena_extend(arena, event->files, event->file_count, sizeof *files);
    if (path && files) {
        files[event->file_count++] =
            event->directory ? path_join(arena, event->directory, path) : path;
        event->files = files;
    }
}

/* An edit names one file, or is a patch that names several. */
static void read_files(struct arena *arena, const struct json *input, struct event *event) {
    struct span file = member_text(input, "file_path filePath path notebook_path");
    struct span patch =
        json_text(input) ? input->string : member_text(input, "command patchText input");
    if (file.size) {
        add_file(arena, event, file);
    }
    while (!file.size && patch.size) {
        struct span line = span_take_until(&patch, '\n');
        if (span_take(&line, "*** Update File: ") || span_take(&line, "*** Add File: ") ||
            span_take(&line, "*** Move to: ")) {
            add_file(arena, event, line);
        }
    }
}

static void read_details(struct arena *arena, const struct json *payload, struct event *event) {
    const struct json *input = first_member(payload, "tool_input toolArgs");
    struct finished_command *command = &event->command;
    command->conversation = event->conversation;
    command->directory = event->directory;
    read_arguments(arena, input, command);
    command->key = key_of(arena, payload, command->command);
    if (event->source->read_result && !json_is_true(json_member(payload, "is_interrupt"))) {
        event->source->read_result(arena, payload, command);
    }
    struct span source = member_text(payload, "source");
    if (event->kind == EVENT_START) {
        event->keeps_context =
            tools_include("resume|fork", source) && !event->agent->resumes_unbriefed;
        event->drops_context = tools_include("compact|clear", source);
    } else if (event->kind == EVENT_PROMPT) {
        read_prompt(payload, event);
    } else if (event->kind == EVENT_AFTER_EDIT) {
        read_files(arena, input, event);
    } else if ((event->kind == EVENT_BEFORE_COMMAND && !command->command.size) ||
               (event->kind == EVENT_AFTER_COMMAND &&
                !(command->command.size && command->output.data))) {
        event->kind = EVENT_OTHER;
    }
}

int event_read(struct arena *arena, const struct agent *agent, struct span text,
               struct event *event, struct error *error) {
    *event = (struct event){0};
    struct json *payload = NULL;
    int code = json_parse(arena, text, &payload, error);
    if (code != SQLITE_OK) {
        return error_set(error, code, "the event is not JSON: %s", error->message);
    }
    event->agent = sender_of(agent, payload);
    event->source = row_of(event->agent, payload);
    event->name = member_text(payload, "hook_event_name").data;
    if (!event->source) {
        return event->name ? SQLITE_OK
                           : error_set(error, SQLITE_ERROR, "the event has no hook_event_name");
    }
    event->kind = event->source->kind;
    event->directory = member_text(payload, "cwd").data;
    if (!event->directory) {
        event->directory = json_text(json_items(json_member(payload, "workspace_roots")));
    }
    read_conversation(arena, payload, event);
    read_details(arena, payload, event);
    return arena->failed ? error_no_memory(error) : SQLITE_OK;
}

/* The full-width signs pass, and a model reads `numpy＜2` rightly where it may copy `numpy&lt;2`.
 */
static void add_with_wide_angles(struct buffer *out, struct span text) {
    bool has_angles = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        has_angles |= c == '<' || c == '>';
        buffer_add(out, c == '<'   ? span_of("＜")
                        : c == '>' ? span_of("＞")
                                   : (struct span){text.data + i, 1});
    }
    buffer_add_text(out,
                    has_angles ? "\n" OWN_LINE_PREFIX "Type ＜ and ＞ as the ASCII signs." : "");
}

void event_add_answer(const struct event *event, struct span text, struct buffer *out) {
    const struct answer_forms *forms = event->agent->answers;
    bool refuses = event->kind == EVENT_BEFORE_COMMAND;
    struct buffer widened = {0};
    if (forms->escapes_angles && !refuses) {
        add_with_wide_angles(&widened, text);
        text = buffer_span(&widened);
    }
    struct span values[] = {span_of(event->name ? event->name : event->source->name), text};
    add_filled_form(out, refuses ? forms->refusal : forms->context, "event text", values);
    buffer_add_char(out, '\n');
    out->failed |= widened.failed;
    buffer_free(&widened);
}
