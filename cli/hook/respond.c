#include "hook/respond.h"

#include "base/utf8.h"
#include "hook/record.h"
#include "host/files.h"

enum { LOCK_PATIENCE_MS = 750, REMINDER_PATIENCE_MS = 100, LONGEST_PROMPT = 4000 };

/* A script may have run `reflect run`, whose lessons quote errors. */
static struct span without_own_lines(struct arena *arena, struct span output) {
    if (!span_has(output, OWN_LINE_PREFIX)) {
        return output;
    }
    struct buffer kept = {0};
    while (output.size) {
        struct span line = span_take_until(&output, '\n');
        if (!span_starts(line, OWN_LINE_PREFIX)) {
            buffer_add(&kept, line);
            buffer_add_char(&kept, '\n');
        }
    }
    return arena_take(arena, &kept);
}

/* An agent whose shell keeps its folder tells where a command ended, which is past its `cd`. */
static const char *starting_folder(struct arena *arena, const struct event *event,
                                   const struct command_line *line, const char *fallback) {
    const char *given = event->directory ? event->directory : fallback;
    if (event->command_directory) {
        given = path_join(arena, given, event->command_directory);
    }
    const char *folder = given ? path_real(arena, given) : NULL;
    const char *entered = line->steps[line->count - 1].directory;
    size_t size = span_of(folder).size;
    if (folder && *entered && size > strlen(entered) && span_ends(span_of(folder), entered) &&
        folder[size - strlen(entered) - 1] == '/' &&
        !path_exists(path_join(arena, folder, entered))) {
        return arena_copy(arena, (struct span){folder, size - strlen(entered)});
    }
    return folder ? folder : given;
}

static int after_command(struct arena *arena, const struct event *event,
                         struct workspace *workspace, struct buffer *context, struct error *error) {
    struct command_line line;
    command_line_read(arena, event->command, NULL, NULL, &line);
    struct command_result result =
        line.count ? event_result(arena, event) : (struct command_result){0};
    if (!result.output.data) {
        return SQLITE_OK;
    }
    int code = workspace_load(workspace, event->directory, error);
    if (code != SQLITE_OK) {
        return code;
    }
    struct run_input input = {
        .command = event->command,
        .output = without_own_lines(arena, result.output),
        .directory = starting_folder(arena, event, &line, workspace->place.start),
        .checkout = workspace->place.checkout,
        .ending = result.ending,
    };
    struct caller caller = {event->conversation, event->key, .is_hook = true};
    return arena->failed ? error_no_memory(error)
                         : record_run(workspace, &input, caller, context, error);
}

/* A store that cannot be written is no reason to hold a lesson back. */
static bool is_repeat(struct workspace *workspace, const char *conversation, struct span subject) {
    struct variables variables = {0};
    struct error ignored;
    uint64_t key = span_hash(span_of(conversation)) * 31 + span_hash(subject);
    variables_set_int(&variables, "key", (int64_t)(key >> 1));
    workspace->file.patience_ms = REMINDER_PATIENCE_MS;
    int code = write_lightly(workspace, "sql/hook/reminded.sql", &variables, true, &ignored);
    bool is_new = variables_int(&variables, "is_new", 0);
    variables_free(&variables);
    return code == SQLITE_OK && !is_new;
}

static int remind(const struct event *event, struct workspace *workspace, struct buffer *context,
                  struct error *error) {
    bool is_prompt = event->kind == EVENT_PROMPT;
    int code = workspace_load(workspace, event->directory, error);
    if (code != SQLITE_OK || (is_prompt && !workspace->config.on_prompt) ||
        !path_exists(workspace->place.store)) {
        return code;
    }
    /* Fused ranks tell which lesson is best, but not whether it is any good. */
    workspace->config.fusion = FUSION_WEIGHTED;
    struct variables variables = {0};
    variables_set_text(&variables, "prompt", utf8_prefix(event->prompt, LONGEST_PROMPT));
    variables_set_int(&variables, "is_at_home", workspace->place.store_is_in_project);
    code =
        workspace_run(workspace, ACCESS_READ,
                      is_prompt ? "sql/hook/prompt.sql" : "sql/hook/start.sql", &variables, error);
    /* Other agents start a conversation again when they have dropped its context. */
    bool is_said_once = event->conversation && (is_prompt || event->dialect->may_call_twice);
    if (code == SQLITE_OK && variables_text(&variables, "result").size &&
        !(is_said_once &&
          is_repeat(workspace, event->conversation, variables_text(&variables, "subject")))) {
        add_notes(context, &variables);
    }
    variables_free(&variables);
    return code;
}

int hook_respond(struct arena *arena, const struct event *event, struct buffer *context,
                 struct error *error) {
    struct workspace workspace = {.patience_ms = LOCK_PATIENCE_MS};
    int code = SQLITE_OK;
    if (event->kind == EVENT_COMMAND) {
        code = after_command(arena, event, &workspace, context, error);
    } else if (event->kind != EVENT_OTHER) {
        code = remind(event, &workspace, context, error);
    }
    workspace_free(&workspace);
    return code;
}
