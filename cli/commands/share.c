/* reflect share: sets up sharing through git. */
#include "base/utf16.h"
#include "console/context.h"
#include "host/files.h"
#include "host/sharing/peer.h"

enum { LARGEST_SETTINGS = 1 << 20 };

static const char default_file[] = "lessons.jsonl";

/* Appends the text as UTF-8, and nothing when there is no such file. */
static int read_settings(const char *path, struct buffer *text, struct error *error) {
    struct buffer bytes = {0};
    struct decoder decoder = {0};
    int code = file_read(path, LARGEST_SETTINGS, &bytes, error);
    buffer_add(text, decoder_feed(&decoder, buffer_span(&bytes), true));
    if (text->failed || decoder_failed(&decoder)) {
        code = error_no_memory(error);
    }
    decoder_free(&decoder);
    buffer_free(&bytes);
    return code == SQLITE_NOTFOUND ? SQLITE_OK : code;
}

/* Where the line ends that, but for blanks and a comment, is `wanted`. */
static size_t end_of_line(struct span text, const char *wanted) {
    for (struct span rest = text; rest.size;) {
        struct span line = span_take_until(&rest, '\n');
        span_take(&line, "\xef\xbb\xbf");
        if (span_is(span_trim(span_take_until(&line, '#')), wanted)) {
            return text.size - rest.size;
        }
    }
    return SPAN_NOT_FOUND;
}

/* Puts a line below `heading` (may be NULL), or at the end with that heading, unless it is there.
 */
static void add_line(struct buffer *out, struct span text, const char *heading, const char *line) {
    const char *end = span_has(text, "\r\n") ? "\r\n" : "\n";
    size_t at = heading ? end_of_line(text, heading) : end_of_line(text, line);
    struct span before = span_head(text, at);
    buffer_add(out, before);
    buffer_add_text(out, before.size && !span_ends(before, "\n") ? end : "");
    if (heading && at == SPAN_NOT_FOUND) {
        buffer_printf(out, "%s%s%s", text.size ? end : "", heading, end);
    }
    if (heading || at == SPAN_NOT_FOUND) {
        buffer_printf(out, "%s%s", line, end);
    }
    buffer_add(out, span_from(text, at));
}

static int check_config(struct span text, const char *path, struct error *error) {
    struct config config;
    struct error cause;
    int code = config_init(&config, &cause);
    code =
        code == SQLITE_OK ? config_apply(&config, text, path, CONFIG_FROM_PROJECT, &cause) : code;
    config_free(&config);
    return code == SQLITE_OK ? code
                             : error_set(error, code, "set [share] file in %s yourself: %.500s",
                                         path, cause.message);
}

static int amend(struct command_context *command, const char *name, const char *heading,
                 struct buffer *line) {
    struct arena *arena = &command->variables.arena;
    struct error *error = &command->error;
    const char *checkout = command->workspace.place.checkout;
    const char *path = path_resolve(arena, checkout, name).path;
    const char *added = arena_take(arena, line).data;
    if (!path || !path_is_in_worktree(path, checkout)) {
        return error_set(error, SQLITE_ERROR, "%s is a link that leads out of the checkout", name);
    }
    struct buffer before = {0};
    struct buffer after = {0};
    int code = read_settings(path, &before, error);
    add_line(&after, buffer_span(&before), heading, added);
    code = after.failed || arena->failed ? error_no_memory(error) : code;
    code = code == SQLITE_OK && heading ? check_config(buffer_span(&after), path, error) : code;
    if (code == SQLITE_OK && after.size != before.size) {
        code = file_replace(path, buffer_span(&after), error);
    }
    buffer_free(&before);
    buffer_free(&after);
    return code;
}

static int write_settings(struct command_context *command, const char *name) {
    struct buffer line = {0};
    int code = SQLITE_OK;
    if (!command->workspace.config.share_file || !command->workspace.place.project_config) {
        buffer_add_text(&line, "file = ");
        json_add_string(&line, span_of(name));
        code = amend(command, "reflect.toml", "[share]", &line);
    }
    if (code == SQLITE_OK) {
        for (const char *c = name; c && *c; c++) { /* in a pattern, ? is any one character */
            buffer_add_char(&line, (char)(strchr(" \t\"#![\\*", *c) ? '?' : *c));
        }
        buffer_add_text(&line, " merge=union");
        code = amend(command, ".gitattributes", NULL, &line);
    }
    return code == SQLITE_OK ? workspace_load(&command->workspace, NULL, &command->error) : code;
}

/* From the checkout's root. */
static int choose_file(struct command_context *command, const char **path, const char **name) {
    const struct workspace *workspace = &command->workspace;
    struct arena *arena = &command->variables.arena;
    const char *given = command->invocation->operands[0];
    const char *configured = workspace->config.share_file;
    const char *known = NULL;
    int code = shared_file_path(&workspace->place, arena, configured ? configured : default_file,
                                &known, &command->error);
    *path = known;
    if (given && (code == SQLITE_OK || !configured)) {
        code = shared_file_path(&workspace->place, arena, given, path, &command->error);
    }
    if (code == SQLITE_OK && configured && strcmp(known, *path) != 0) {
        return error_set(&command->error, SQLITE_ERROR,
                         "this project already shares %s; change [share] file in reflect.toml",
                         configured);
    }
    *name = code == SQLITE_OK ? *path + strlen(workspace->place.checkout) + 1 : NULL;
    return code;
}

static void describe(struct command_context *command, const struct json *result) {
    const char *name = json_text(json_member(result, "file"));
    screen_say(&command->screen, STYLE_PLAIN, "Lessons are shared through %s.", name);
    screen_say(&command->screen, STYLE_PLAIN,
               "Commit it with reflect.toml and .gitattributes. Teammates need only pull.");
}

static int share(struct command_context *command, struct peer *file) {
    const char *path = NULL;
    const char *name = NULL;
    int code = choose_file(command, &path, &name);
    code = code == SQLITE_OK ? write_settings(command, name) : code;
    if (code == SQLITE_OK) {
        code = shared_file_sync(file, true, &command->error);
    }
    if (code == SQLITE_OK && !path_exists(path)) {
        code = file_replace(path, span_of(""), &command->error);
    }
    struct buffer result = {0};
    buffer_add_char(&result, '{');
    json_add_member(&result, "file", name);
    buffer_add_char(&result, '}');
    variables_set_text(&command->variables, "result",
                       arena_take(&command->variables.arena, &result));
    return code;
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    struct peer file = {.workspace = &command.workspace};
    if (command_is_ok(&command)) {
        command.code = share(&command, &file);
    }
    command_print(&command, describe);
    const char *fault = variables_text(&file.variables, "fault").data;
    if (command_is_ok(&command) && fault) {
        command_note(&command, "reflect: warning: the file's %s.", fault);
    }
    variables_free(&file.variables);
    return command_finish(&command);
}

const struct command share_command = {
    .name = "share",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Share this project's lessons through git",
    .details = "Writes the lessons to FILE (lessons.jsonl, from the checkout's root), names it in\n"
               "reflect.toml, and lets git merge it in .gitattributes. From then on, each write\n"
               "updates the file, and each conversation's start merges what teammates added.",
    .options = {JSON_OPTION},
    .run = run,
};
