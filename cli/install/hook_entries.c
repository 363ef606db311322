/* The hook's entries, one for each row of the agent's events. They stand at
 * hooks.EVENT[group].hooks[handler], or for an agent with flat hooks at hooks.EVENT[handler]. An
 * existing handler keeps all but its command. */
#include "base/shell.h"
#include "host/files.h"
#include "install/entries.h"

/* Where reflect is missing, the shell's complaint would make some agents refuse every command. */
#define HARMLESS_ENDING " 2>/dev/null || true"

enum { LONGEST_CHAIN = 6 };

/* One of our handlers, and the containers around it from the root down. */
struct handler {
    const struct json *chain[LONGEST_CHAIN];
    size_t length;
    const char *program;
    struct span arguments; /* as written, with the space before them */
};

static const char *shell_line(struct arena *arena, const char *program, struct span arguments) {
    struct buffer command = {0};
    shell_add_word(&command, span_of(program));
    buffer_printf(&command, "%.*s" HARMLESS_ENDING, SPAN_FORMAT(arguments));
    return arena_take(arena, &command).data;
}

const char *hook_shell_line(struct arena *arena, const char *program, const struct agent *agent,
                            enum scope scope) {
    if (scope == SCOPE_PLUGIN) { /* its path begins with a variable */
        return arena_printf(arena, "\"%s\" hook --agent %s --plugin" HARMLESS_ENDING, program,
                            agent->name);
    }
    return shell_line(arena, program,
                      span_of(arena_printf(arena, " hook --agent %s", agent->name)));
}

/* Steps over a command's first word, and returns it without its quoting. */
static const char *take_shell_word(struct arena *arena, const char **command) {
    struct buffer word = {0};
    char quote = '\0';
    const char *c = *command;
    for (; *c && (quote || *c != ' '); c++) {
        if (*c == quote) {
            quote = '\0';
        } else if (!quote && (*c == '\'' || *c == '"')) {
            quote = *c;
        } else {
            c += *c == '\\' && quote != '\'' && c[1];
            buffer_add_char(&word, *c);
        }
    }
    *command = c;
    return arena_take(arena, &word).data;
}

/* Whether the handler runs our hook and nothing more. A user's own wrapper is left alone. */
static bool recognise(struct visit *visit, const struct json *value, struct handler *handler) {
    const char *rest = json_text(json_member(value, "command"));
    const char *program = rest ? take_shell_word(visit->arena, &rest) : NULL;
    struct span arguments = span_of(rest);
    arguments.size -= span_ends(arguments, HARMLESS_ENDING) ? strlen(HARMLESS_ENDING) : 0;
    if (!program || strcspn(rest, ";&|\n") < arguments.size ||
        !(span_starts(arguments, " hook ") || span_is(arguments, " hook"))) {
        return false;
    }
    handler->program = program;
    handler->arguments = arguments;
    return strcmp(path_name(program), "reflect") == 0 || span_is(span_of(visit->program), program);
}

/* Whether the owner of a matcher is for this event's tools. A user may have widened it. */
static bool matches(const struct visit *visit, const struct json *owner,
                    const struct hook_event *event) {
    const char *matcher = json_text(json_member(owner, "matcher"));
    struct span tools = span_of(event->tools);
    return visit->action == ACTION_UNINSTALL || !tools.size || !matcher || !*matcher ||
           strchr(matcher, '*') || tools_include(matcher, span_take_until(&tools, '|'));
}

static bool find_in_list(struct visit *visit, const struct json *list,
                         const struct hook_event *event, struct handler *handler) {
    for (const struct json *item = json_items(list); item; item = item->next) {
        if (matches(visit, item, event) && recognise(visit, item, handler)) {
            handler->chain[handler->length++] = list;
            handler->chain[handler->length++] = item;
            return true;
        }
    }
    return false;
}

static bool find_handler(struct visit *visit, const struct json_file *file,
                         const struct hook_event *event, struct handler *handler) {
    const struct json *hooks = json_member(file->root, "hooks");
    const struct json *list = json_member(hooks, event->name);
    if (visit->agent->hooks_layout == HOOKS_FLAT) {
        *handler = (struct handler){.chain = {file->root, hooks}, .length = 2};
        return find_in_list(visit, list, event, handler);
    }
    for (const struct json *group = json_items(list); group; group = group->next) {
        *handler = (struct handler){.chain = {file->root, hooks, list, group}, .length = 4};
        if (matches(visit, group, event) &&
            find_in_list(visit, json_member(group, "hooks"), event, handler)) {
            return true;
        }
    }
    return false;
}

static void add_list_item(struct buffer *out, const struct visit *visit,
                          const struct hook_event *event) {
    const struct agent *agent = visit->agent;
    bool is_flat = agent->hooks_layout == HOOKS_FLAT;
    struct span line = span_of(hook_shell_line(visit->arena, visit->program, agent, visit->scope));
    buffer_add_char(out, '{');
    if (event->tools) {
        buffer_printf(out, "\"matcher\":\"%s\",", event->tools);
    }
    buffer_add_text(out, is_flat ? "" : "\"hooks\":[{");
    add_filled_form(out, agent->handler, "command", &line);
    buffer_add_text(out, is_flat ? "}" : "}]}");
}

/* Adds the item to the deepest container that exists, wrapped in those that do not. */
static void add_handler(struct visit *visit, struct json_file *file,
                        const struct hook_event *event) {
    const struct json *root = file->root;
    const struct json *hooks = json_member(root, "hooks");
    const struct json *list = json_member(hooks, event->name);
    if (hooks && hooks->type != JSON_OBJECT) {
        json_file_refuse(file, hooks, "must be an object");
    } else if (list && list->type != JSON_ARRAY) {
        json_file_refuse(file, list, "must be an array");
    }
    struct buffer value = {0};
    buffer_add_text(&value, root ? "" : "{\"hooks\":");
    if (!hooks) {
        buffer_printf(&value, "{\"%s\":", event->name);
    }
    buffer_add_text(&value, list ? "" : "[");
    add_list_item(&value, visit, event);
    buffer_printf(&value, "%s%s%s", list ? "" : "]", hooks ? "" : "}", root ? "" : "}");

    const struct json *container = list ? list : hooks ? hooks : root;
    const char *key = list || !root ? NULL : hooks ? event->name : "hooks";
    json_file_add(file, container, key, buffer_span(&value));
    buffer_free(&value);
    if (!hooks && visit->agent->hooks_layout == HOOKS_FLAT && !json_member(file->root, "version")) {
        json_file_add(file, file->root, "version", span_of("1"));
    }
}

static void repair_handler(struct visit *visit, struct json_file *file,
                           const struct handler *handler) {
    const struct json *command = json_member(handler->chain[handler->length - 1], "command");
    const char *wanted =
        span_has(handler->arguments, "--agent") && visit->scope != SCOPE_PLUGIN
            ? shell_line(visit->arena, visit->program, handler->arguments)
            : hook_shell_line(visit->arena, visit->program, visit->agent, visit->scope);
    if (wanted && !span_is(command->string, wanted)) {
        json_file_set_string(file, command, wanted);
    }
}

/* We write the version after the hooks, so one that stands there goes with their last handler. */
static bool remove_own_version(struct json_file *file, const struct handler *handler) {
    const struct json *hooks = handler->chain[1];
    const struct json *version = json_member(file->root, "version");
    bool is_ours = version && hooks->next == version && json_count(hooks) == 1 &&
                   json_count(hooks->first) == 1;
    if (is_ours) {
        json_file_remove(file, (const struct json *[]){file->root, version}, 2);
    }
    return is_ours;
}

static void remove_handlers(struct visit *visit, struct json_file *file,
                            const struct hook_event *event) {
    struct handler handler;
    while (find_handler(visit, file, event, &handler)) {
        bool is_flat = visit->agent->hooks_layout == HOOKS_FLAT;
        if (is_flat && remove_own_version(file, &handler)) {
            continue;
        }
        /* A group with no handler left has no use. */
        bool is_whole_group = !is_flat && json_count(handler.chain[handler.length - 2]) == 1;
        json_file_remove(file, handler.chain, handler.length - (is_whole_group ? 2 : 0));
    }
}

int visit_hooks(struct visit *visit, struct error *error) {
    if (visit->agent->hooks_layout == HOOKS_IN_SCRIPT) {
        return visit_script(visit, error);
    }
    struct json_file file;
    json_file_open(&file, visit->path, visit->text, visit->agent->dialect, error);
    size_t count = 0;
    while (visit->agent->events[count].name) {
        count++;
    }
    for (size_t i = 0; i < count && file.code == SQLITE_OK; i++) {
        /* Undoing goes backwards, to meet the text as each step left it. */
        const struct hook_event *event =
            &visit->agent->events[visit->action == ACTION_UNINSTALL ? count - 1 - i : i];
        struct handler handler;
        bool is_found = find_handler(visit, &file, event, &handler);
        if (!visit->only_event || visit->only_event == event) {
            visit->is_incomplete |= !is_found;
            visit->found_program = is_found ? handler.program : visit->found_program;
        }
        if (visit->action == ACTION_UNINSTALL) {
            remove_handlers(visit, &file, event);
        } else if (visit->action == ACTION_INSTALL && is_found) {
            repair_handler(visit, &file, &handler);
        } else if (visit->action == ACTION_INSTALL) {
            add_handler(visit, &file, event);
        }
    }
    int code = json_file_close(&file);
    return visit->arena->failed ? error_no_memory(error) : code;
}
