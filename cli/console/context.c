#include "console/context.h"

#include "base/utf8.h"
#include "host/sharing.h"

#include <stdarg.h>
#include <stdio.h>

enum { MISUSED = -1 }; /* no SQLite code */

void command_start(struct command_context *command, const struct invocation *invocation) {
    *command = (struct command_context){.invocation = invocation};
    screen_open(&command->screen);
    progress_start(&command->progress, "Working");
    command->code = workspace_load(&command->workspace, NULL, &command->error);
    const struct config *config = &command->workspace.config;
    for (size_t i = 0; i < config->warning_count; i++) {
        command_note(command, "reflect: warning: %s", config->warnings[i]);
    }
}

bool command_is_ok(const struct command_context *command) {
    return command->code == SQLITE_OK;
}

bool command_wants_json(const struct command_context *command) {
    return invocation_option(command->invocation, "json") != NULL;
}

void command_reject_usage(struct command_context *command, const char *format, ...) {
    if (command_is_ok(command)) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(command->error.message, sizeof command->error.message, format, arguments);
        va_end(arguments);
        command->code = MISUSED;
    }
}

static bool is_among(const char *text, const char *choices) {
    for (struct span rest = span_of(choices); rest.size;) {
        if (span_is(span_take_until(&rest, '|'), text)) {
            return true;
        }
    }
    return false;
}

void command_take_text(struct command_context *command, const char *option, const char *fallback) {
    const char *text = invocation_option(command->invocation, option);
    const struct command_option *known = command->invocation->command->options;
    while (strcmp(known->name, option) != 0) {
        known++;
    }
    if (text && strchr(known->value, '|') && !is_among(text, known->value)) {
        command_reject_usage(command, "--%s must be one of %s, not '%s'", option, known->value,
                             text);
    }
    variables_set_text(&command->variables, option, span_of(text ? text : fallback));
}

void command_take_count(struct command_context *command, const char *option, const char *variable) {
    const char *text = invocation_option(command->invocation, option);
    struct span rest = span_of(text);
    int count = 0;
    variables_set_null(&command->variables, variable);
    if (text && span_take_int(&rest, &count) && !rest.size) {
        variables_set_int(&command->variables, variable, count);
    } else if (text) {
        command_reject_usage(command, "--%s must be a whole number from 0 to 2147483647, not '%s'",
                             option, text);
    }
}

void command_take_flag(struct command_context *command, const char *option) {
    variables_set_int(&command->variables, option,
                      invocation_option(command->invocation, option) != NULL);
}

static bool is_array_of_strings(struct arena *arena, struct span text) {
    struct json *array = NULL;
    struct error ignored;
    bool is_valid =
        json_parse(arena, text, &array, &ignored) == SQLITE_OK && json_has_type(array, JSON_ARRAY);
    for (const struct json *item = json_items(array); item && is_valid; item = item->next) {
        is_valid = item->type == JSON_STRING;
    }
    return is_valid;
}

void command_take_tags(struct command_context *command) {
    struct arena *arena = &command->variables.arena;
    struct span given = span_trim(span_of(invocation_option(command->invocation, "tags")));
    if (span_starts(given, "[") || span_starts(given, "{")) {
        if (!is_array_of_strings(arena, given)) {
            command_reject_usage(command, "--tags must be words with commas, such as rust,dates");
        }
    } else if (given.data) {
        struct buffer json = {0};
        buffer_add_char(&json, '[');
        while (given.size) {
            struct span tag = span_trim(span_take_until(&given, ','));
            if (tag.size) {
                json_add_comma(&json);
                json_add_string(&json, tag);
            }
        }
        buffer_add_char(&json, ']');
        given = arena_take(arena, &json);
    }
    variables_set_text(&command->variables, "tags", given);
}

struct span command_operands(struct command_context *command) {
    struct buffer text = {0};
    for (char **operand = command->invocation->operands; *operand; operand++) {
        buffer_add_text(&text, text.size ? " " : "");
        buffer_add_text(&text, *operand);
    }
    return arena_take(&command->variables.arena, &text);
}

struct store *command_open(struct command_context *command, enum access access) {
    struct store *store = NULL;
    if (command_is_ok(command)) {
        command->code = workspace_open(&command->workspace, access, &store, &command->error);
    }
    if (!command_is_ok(command)) {
        return NULL;
    }
    progress_follow(&command->progress, store->db);
    return store;
}

struct span command_run(struct command_context *command, enum access access, const char *script) {
    struct span result = {0};
    if (command->progress.is_wanted) {
        command_open(command, access);
    }
    if (command_is_ok(command)) {
        command->code = workspace_script(&command->workspace, access, script, &command->variables,
                                         &result, &command->error);
    }
    variables_set_text(&command->variables, "result", result);
    return result;
}

void command_transact(struct command_context *command, enum access access, store_work *work,
                      void *context) {
    if (command_open(command, access)) {
        command->code =
            workspace_transact(&command->workspace, access, work, context, &command->error);
    }
}

struct visit {
    const char *script;
    const struct variables *variables;
    row_visitor *visitor;
    void *context;
};

static int visit_script(struct store *store, void *context, struct error *error) {
    const struct visit *visit = context;
    return script_visit(store, visit->script, visit->variables, visit->visitor, visit->context,
                        error);
}

void command_visit(struct command_context *command, const char *script, row_visitor *visit,
                   void *context) {
    command_transact(command, ACCESS_READ, visit_script,
                     &(struct visit){script, &command->variables, visit, context});
}

enum memory_kind command_find(struct command_context *command, const char *part,
                              const char *variable) {
    enum memory_kind kind = MEMORY_NONE;
    if (!span_trim(span_of(part)).size) {
        command_reject_usage(command, "the id is empty");
    }
    variables_set_text(&command->variables, variable, span_of(part));
    if (command_is_ok(command)) {
        command->code = lessons_find(&command->workspace, &command->variables, variable, false,
                                     &kind, &command->error);
    }
    return kind;
}

const struct json *command_json(struct command_context *command, const char *variable) {
    struct span text = variables_text(&command->variables, variable);
    struct json *root = NULL;
    if (command_is_ok(command) && text.data) {
        command->code = json_parse(&command->variables.arena, text, &root, &command->error);
    }
    return command_is_ok(command) ? root : NULL;
}

void command_print(struct command_context *command,
                   void (*describe)(struct command_context *, const struct json *)) {
    if (command_is_ok(command) && command_wants_json(command)) {
        add_inert_json(&command->screen.out, variables_text(&command->variables, "result"), "");
        screen_end_line(&command->screen);
    } else {
        const struct json *result = command_json(command, "result");
        if (result) {
            describe(command, result);
        }
    }
    command_flush(command);
}

void command_share(struct command_context *command) {
    struct error fault;
    if (command_is_ok(command) && sharing_after_write(&command->workspace, &fault) != SQLITE_OK) {
        command_note(command, "reflect: warning: %s", fault.message);
    }
}

void command_flush(struct command_context *command) {
    progress_clear(&command->progress);
    if (command_is_ok(command) &&
        (command->variables.arena.failed || !screen_flush(&command->screen))) {
        command->code = error_no_memory(&command->error);
    }
}

void command_note(struct command_context *command, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct buffer printable = {0};
    utf8_add_printable(&printable, span_of(message));
    command_flush(command);
    (void)fprintf(stderr, "%s\n", buffer_text(&printable));
    buffer_free(&printable);
}

int command_finish(struct command_context *command) {
    workspace_free(&command->workspace);
    command_flush(command);
    variables_free(&command->variables);
    buffer_free(&command->screen.out);
    if (command->code == MISUSED) {
        return command_misused(command->invocation, "%s", command->error.message);
    }
    return command_is_ok(command) ? EXIT_OK : command_fail("%s", command->error.message);
}
