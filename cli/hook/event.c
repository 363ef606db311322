#include "hook/event.h"

#include "incidents/shell.h"

static const struct hook_dialect *dialect_named(const char *agent) {
    const struct hook_dialect *dialect = hook_dialects;
    while (dialect->agent && !span_is(span_of(agent), dialect->agent)) {
        dialect++;
    }
    return dialect->agent ? dialect : NULL;
}

/* The first of these members that is a string and not empty, or NULL. */
static const char *first_text(const struct json *object, const char *keys) {
    for (struct span rest = span_of(keys); rest.size;) {
        struct span key = span_take_until(&rest, ' ');
        for (const struct json *member = json_has_type(object, JSON_OBJECT) ? object->first : NULL;
             member; member = member->next) {
            if (span_is(key, member->key) && json_text(member) && member->string.size) {
                return member->string.data;
            }
        }
    }
    return NULL;
}

/* Some versions of Codex give the words of `bash -lc SCRIPT`. */
static struct span command_of(struct arena *arena, const struct json *input) {
    const struct json *command = json_member(input, "command");
    if (!json_has_type(command, JSON_ARRAY)) {
        return span_of(first_text(input, "command cmd"));
    }
    struct buffer line = {0};
    for (const struct json *word = command->first; word; word = word->next) {
        shell_add_word(&line, span_of(json_text(word)));
    }
    return arena_take(arena, &line);
}

/* A subagent has a context of its own. */
static const char *conversation_of(struct arena *arena, const struct json *payload) {
    const char *conversation = first_text(payload, "conversation_id session_id");
    const char *subagent = first_text(payload, "agent_id");
    if (!conversation || !subagent) {
        return conversation;
    }
    struct buffer both = {0};
    buffer_printf(&both, "%s/%s", conversation, subagent);
    return arena_take(arena, &both).data;
}

static bool is_named(const struct event *event, const char *name) {
    return name && span_is_ignoring_case(span_of(event->name), name);
}

static void read_kind(struct arena *arena, struct event *event) {
    const struct hook_dialect *dialect = event->dialect;
    const struct json *payload = event->payload;
    if (is_named(event, dialect->start_event)) {
        event->kind = EVENT_START;
    } else if (is_named(event, dialect->prompt_event)) {
        event->prompt = span_of(first_text(payload, "prompt"));
        bool is_machine_made = span_is(span_of(first_text(payload, "source")), "system");
        event->kind = event->prompt.size && !is_machine_made ? EVENT_PROMPT : EVENT_OTHER;
    } else if ((is_named(event, dialect->command_event) ||
                is_named(event, dialect->failure_event)) &&
               span_is(span_of(first_text(payload, "tool_name")), dialect->shell_tool)) {
        const struct json *input = json_member(payload, "tool_input");
        event->command = command_of(arena, input);
        event->command_directory = first_text(input, "workdir dir_path working_directory cwd");
        event->kind = event->command.size ? EVENT_COMMAND : EVENT_OTHER;
    }
}

int event_read(struct arena *arena, const char *agent, struct span text, struct event *event,
               struct error *error) {
    *event = (struct event){0};
    struct json *payload = NULL;
    int code = json_parse(arena, text, &payload, error);
    if (code != SQLITE_OK) {
        return error_set(error, code, "the event is not JSON: %s", error->message);
    }
    /* Cursor also runs the hooks in Claude Code's settings, with its own payloads. */
    event->dialect = dialect_named(json_member(payload, "cursor_version") ? "cursor" : agent);
    if (!event->dialect) {
        return error_set(error, SQLITE_ERROR,
                         "--agent must be claude-code, codex, gemini or cursor");
    }
    event->payload = payload;
    event->name = first_text(payload, "hook_event_name");
    if (!event->name) {
        return error_set(error, SQLITE_ERROR, "the event has no hook_event_name");
    }
    event->directory = first_text(payload, "cwd");
    if (!event->directory) {
        event->directory = json_text(json_items(json_member(payload, "workspace_roots")));
    }
    event->conversation = conversation_of(arena, payload);
    event->key = first_text(payload, "tool_use_id");
    read_kind(arena, event);
    return arena->failed ? error_no_memory(error) : SQLITE_OK;
}

struct command_result event_result(struct arena *arena, const struct event *event) {
    const struct hook_dialect *dialect = event->dialect;
    if (json_is_true(json_member(event->payload, "is_interrupt"))) {
        return (struct command_result){0};
    }
    bool has_failed = is_named(event, dialect->failure_event);
    return (has_failed ? dialect->read_failure : dialect->read_result)(arena, event->payload);
}

void event_add_answer(const struct event *event, struct span context, struct buffer *out) {
    buffer_add_char(out, '{');
    if (event->dialect->has_flat_context) {
        json_add_key(out, "additional_context");
        json_add_string(out, context);
    } else {
        buffer_add_text(out, "\"hookSpecificOutput\":{");
        json_add_member(out, "hookEventName", event->name);
        json_add_key(out, "additionalContext");
        json_add_string(out, context);
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "}\n");
}
