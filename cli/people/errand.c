#include "people/errand.h"

#include "base/utf8.h"
#include "lessons/tags.h"

#include <stdarg.h>
#include <stdio.h>

enum { MISUSED = -1 }; /* no SQLite code */

void errand_start(struct errand *errand, const struct invocation *invocation) {
    *errand = (struct errand){.invocation = invocation};
    screen_open(&errand->screen);
    progress_start(&errand->progress, "Working");
    errand->code = workspace_load(&errand->workspace, NULL, &errand->error);
    const struct config *config = &errand->workspace.config;
    for (size_t i = 0; i < config->warning_count; i++) {
        errand_note(errand, "reflect: warning: %s", config->warnings[i]);
    }
}

bool errand_is_sound(const struct errand *errand) {
    return errand->code == SQLITE_OK;
}

bool errand_wants_json(const struct errand *errand) {
    return invocation_option(errand->invocation, "json") != NULL;
}

void errand_misuse(struct errand *errand, const char *format, ...) {
    if (errand_is_sound(errand)) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(errand->error.message, sizeof errand->error.message, format, arguments);
        va_end(arguments);
        errand->code = MISUSED;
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

void errand_take_text(struct errand *errand, const char *option, const char *fallback) {
    const char *text = invocation_option(errand->invocation, option);
    const struct command_option *known = errand->invocation->command->options;
    while (strcmp(known->name, option) != 0) {
        known++;
    }
    if (text && strchr(known->value, '|') && !is_among(text, known->value)) {
        errand_misuse(errand, "--%s must be one of %s, not '%s'", option, known->value, text);
    }
    variables_set_text(&errand->variables, option, span_of(text ? text : fallback));
}

void errand_take_count(struct errand *errand, const char *option, const char *variable) {
    const char *text = invocation_option(errand->invocation, option);
    struct span rest = span_of(text);
    int count = 0;
    if (text && span_take_int(&rest, &count) && !rest.size) {
        variables_set_int(&errand->variables, variable, count);
    } else if (text) {
        errand_misuse(errand, "--%s must be a whole number from 0 to 2147483647, not '%s'", option,
                      text);
    }
}

void errand_take_flag(struct errand *errand, const char *option) {
    variables_set_int(&errand->variables, option,
                      invocation_option(errand->invocation, option) != NULL);
}

void errand_take_tags(struct errand *errand) {
    struct arena *arena = &errand->variables.arena;
    struct span given = span_of(invocation_option(errand->invocation, "tags"));
    struct tags tags = {0};
    struct error error;
    if (given.size && tags_add_given(&tags, arena, given, &error) != SQLITE_OK) {
        errand_misuse(errand, "%s", error.message);
    } else if (tags.count) {
        struct buffer json = {0};
        tags_add_json(&json, &tags);
        variables_set_text(&errand->variables, "tags", arena_take(arena, &json));
    }
}

struct span errand_operands(struct errand *errand) {
    struct buffer text = {0};
    for (char **operand = errand->invocation->operands; *operand; operand++) {
        buffer_add_text(&text, text.size ? " " : "");
        buffer_add_text(&text, *operand);
    }
    return arena_take(&errand->variables.arena, &text);
}

struct store *errand_open(struct errand *errand, enum access access) {
    struct store *store = NULL;
    if (errand_is_sound(errand)) {
        errand->code = workspace_open(&errand->workspace, access, &store, &errand->error);
    }
    if (!errand_is_sound(errand)) {
        return NULL;
    }
    progress_follow(&errand->progress, store->db);
    return store;
}

void errand_run(struct errand *errand, enum access access, const char *script) {
    if (errand->progress.is_wanted) {
        errand_open(errand, access);
    }
    if (errand_is_sound(errand)) {
        errand->code =
            workspace_run(&errand->workspace, access, script, &errand->variables, &errand->error);
    }
}

void errand_find_lesson(struct errand *errand, const char *part, const char *variable) {
    struct span trimmed = span_trim(span_of(part));
    if (!trimmed.size) {
        errand_misuse(errand, "the id is empty");
    }
    variables_set_text(&errand->variables, "part", trimmed);
    errand_run(errand, ACCESS_READ, "sql/commands/find_lesson.sql");
    variables_set_text(&errand->variables, variable, variables_text(&errand->variables, "found"));
}

const struct json *errand_json(struct errand *errand, const char *variable) {
    struct span text = variables_text(&errand->variables, variable);
    struct json *root = NULL;
    if (errand_is_sound(errand) && text.data) {
        errand->code = json_parse(&errand->variables.arena, text, &root, &errand->error);
    }
    return errand_is_sound(errand) ? root : NULL;
}

void errand_print(struct errand *errand, void (*describe)(struct errand *, const struct json *)) {
    if (errand_is_sound(errand) && errand_wants_json(errand)) {
        add_inert_json(&errand->screen.out, variables_text(&errand->variables, "result"), "");
        screen_end_line(&errand->screen);
    } else {
        const struct json *result = errand_json(errand, "result");
        if (result) {
            describe(errand, result);
        }
    }
    errand_flush(errand);
}

void errand_flush(struct errand *errand) {
    progress_clear(&errand->progress);
    if (errand_is_sound(errand) &&
        (errand->variables.arena.failed || !screen_flush(&errand->screen))) {
        errand->code = error_no_memory(&errand->error);
    }
}

void errand_note(struct errand *errand, const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct buffer printable = {0};
    utf8_add_printable(&printable, span_of(message));
    errand_flush(errand);
    (void)fprintf(stderr, "%s\n", buffer_text(&printable));
    buffer_free(&printable);
}

int errand_finish(struct errand *errand) {
    workspace_free(&errand->workspace);
    errand_flush(errand);
    variables_free(&errand->variables);
    buffer_free(&errand->screen.out);
    if (errand->code == MISUSED) {
        return command_misused(errand->invocation, "%s", errand->error.message);
    }
    return errand_is_sound(errand) ? EXIT_OK : command_fail("%s", errand->error.message);
}
