#include "console/lesson_form.h"

#include "console/phrases.h"
#include "host/files.h"
#include "host/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The fields come first, and then the cues, which may repeat. */
static const char *const names[] = {"lesson", "task",  "critique", "outcome", "tags",
                                    "error",  "files", "guard",    "always"};
enum { FIELD_COUNT = 5, ERROR_CUE = 5, ALWAYS_CUE = 8, NAME_COUNT = COUNT_OF(names) };

enum { LONGEST_FORM = 16 * 1024 * 1024 };

static void add_entry(struct buffer *form, const char *name, struct span value) {
    buffer_printf(form, "%s: ", name);
    do {
        buffer_add(form, span_take_until(&value, '\n'));
        buffer_add_text(form, value.size ? "\n  " : "\n");
    } while (value.size);
}

static struct span field_of(struct command_context *command, const struct json *lesson,
                            const char *name) {
    return span_trim(strcmp(name, "tags") == 0 ? tags_phrase(command, lesson)
                                               : text_of(lesson, name));
}

static struct span form_of(struct command_context *command, const struct json *lesson) {
    struct buffer form = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        add_entry(&form, names[i], field_of(command, lesson, names[i]));
    }
    for (const struct json *cue = json_items(json_member(lesson, "cues")); cue; cue = cue->next) {
        struct span value = text_of(cue, "value");
        add_entry(&form, text_of(cue, "kind").data, value.size ? value : span_of("yes"));
    }
    buffer_add_text(&form, "\n# Indent a line to continue the one above. Add or delete cues, one a "
                           "line:\n# error: MESSAGE    files: GLOB    guard: COMMAND    always: "
                           "yes\n");
    return arena_take(&command->variables.arena, &form);
}

/* Takes a value with the lines that continue it. */
static struct span take_value(struct arena *arena, struct span *text) {
    struct buffer value = {0};
    do {
        struct span line = span_take_until(text, '\n');
        (void)(span_take(&line, "  ") || span_take(&line, " ") || span_take(&line, "\t"));
        line.size -= span_ends(line, "\r");
        buffer_add(&value, line);
        buffer_add_char(&value, '\n');
    } while (text->size && ascii_is_space(text->data[0]));
    return span_trim(arena_take(arena, &value));
}

static void set_entry(struct command_context *command, const struct json *lesson, size_t index,
                      struct span value, struct buffer *cues) {
    if (index == ALWAYS_CUE) {
        variables_set_int(&command->variables, "always",
                          span_is_ignoring_case(value, "yes") ||
                              span_is_ignoring_case(value, "true"));
    } else if (index >= FIELD_COUNT && value.size) {
        json_add_comma(&cues[index]);
        json_add_string(&cues[index], value);
    } else if (index < FIELD_COUNT && !span_same(value, field_of(command, lesson, names[index]))) {
        /* An untouched field is left alone, since a teammate may have changed it meanwhile. */
        variables_set_text(&command->variables, names[index], value);
    }
}

static void read_form(struct command_context *command, const struct json *lesson,
                      struct span text) {
    struct arena *arena = &command->variables.arena;
    struct buffer cues[NAME_COUNT] = {0};
    for (size_t i = ERROR_CUE; i < ALWAYS_CUE; i++) {
        buffer_add_char(&cues[i], '[');
    }
    bool has_lesson = false;
    while ((text = span_trim_start(text)).size && command_is_ok(command)) {
        struct span rest = text;
        struct span line = span_take_until(&rest, '\n');
        size_t index = 0;
        while (index < NAME_COUNT && !(span_starts(line, names[index]) &&
                                       span_starts(span_from(line, strlen(names[index])), ":"))) {
            index++;
        }
        if (index < NAME_COUNT) {
            has_lesson = has_lesson || index == 0;
            span_take_until(&text, ':');
            set_entry(command, lesson, index, take_value(arena, &text), cues);
        } else if (span_starts(line, "#")) {
            text = rest;
        } else {
            command->code = error_set(&command->error, SQLITE_ERROR,
                                      "a line must be indented, or begin with a name such as "
                                      "'lesson:', and this one does not: %.*s",
                                      SPAN_FORMAT(span_trim(line)));
        }
    }
    if (command_is_ok(command) && !has_lesson) {
        command->code = error_set(&command->error, SQLITE_ERROR, "there is no 'lesson:' line");
    }
    for (size_t i = ERROR_CUE; i < ALWAYS_CUE; i++) {
        buffer_add_char(&cues[i], ']');
        variables_set_text(&command->variables, i == ERROR_CUE ? "errors" : names[i],
                           arena_take(arena, &cues[i]));
    }
    variables_set_text(&command->variables, "unlink", span_of("[]"));
}

static const char *write_form(struct command_context *command, struct span form) {
    struct arena *arena = &command->variables.arena;
    const char *folder = environment_value("TMPDIR");
    char *path =
        arena_copy(arena, span_of(path_join(arena, folder ? folder : "/tmp", "lesson-XXXXXX.txt")));
    int file = path ? mkstemps(path, (int)strlen(".txt")) : -1;
    bool is_written = file >= 0 && file_write_all(file, form);
    if (!is_written) {
        command->code = error_set(&command->error, SQLITE_ERROR,
                                  "cannot write a file for the editor: %s", strerror(errno));
    }
    if (file >= 0) {
        (void)close(file);
    }
    return is_written ? path : NULL;
}

static void run_editor(struct command_context *command, const char *path) {
    const char *editor = environment_value("VISUAL");
    editor = editor ? editor : environment_value("EDITOR");
    if (!editor && !isatty(STDIN_FILENO)) {
        command_reject_usage(command, "edit needs an option such as --lesson, or an $EDITOR");
        return;
    }
    /* The variable may hold options, as `code --wait` does. */
    const char *words[] = {"sh", "-c", "eval \"$0\" '\"$1\"'", editor ? editor : "vi", path, NULL};
    pid_t pid = 0;
    int fault = process_start(&(struct process_plan){.words = words}, &pid);
    if (fault || process_wait(pid) != 0) {
        command->code = error_set(&command->error, SQLITE_ERROR,
                                  "the editor '%s' failed, so nothing was changed", words[3]);
    }
}

const char *lesson_form_edit(struct command_context *command, const struct json *lesson) {
    const char *path = lesson ? write_form(command, form_of(command, lesson)) : NULL;
    if (!path) {
        return NULL;
    }
    command_flush(command);
    run_editor(command, path);
    if (!command_is_ok(command)) {
        unlink(path);
        return NULL;
    }
    struct buffer saved = {0};
    command->code = file_read(path, LONGEST_FORM, &saved, &command->error);
    struct span text = arena_take(&command->variables.arena, &saved);
    span_take(&text, "\xef\xbb\xbf");
    read_form(command, lesson, text);
    return path;
}

void lesson_form_finish(struct command_context *command, const char *path) {
    if (path && command_is_ok(command)) {
        unlink(path);
    } else if (path) {
        command_note(command, "Nothing was changed. Your text is in %s", path);
    }
}
