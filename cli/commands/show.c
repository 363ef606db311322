/* reflect show: all that is known of one lesson. */
#include "console/phrases.h"

enum { MARGIN = 13 };

static void show_errors(struct command_context *command, const struct json *lesson) {
    const char *label = "errors";
    for (const struct json *signal = json_items(json_member(lesson, "signals")); signal;
         signal = signal->next) {
        for (const struct json *error = json_items(json_member(signal, "errors")); error;
             error = error->next) {
            struct buffer text = {0};
            buffer_add(&text, place_phrase(command, error));
            buffer_add_text(&text, text.size ? ": " : "");
            buffer_add(&text, text_of(error, "message"));
            screen_field(&command->screen, MARGIN, label, STYLE_PLAIN,
                         arena_take(&command->variables.arena, &text));
            label = "";
        }
    }
}

static struct span effect_phrase(struct command_context *command, const struct json *effect) {
    int before = count_of(effect, "errors_before");
    int after = count_of(effect, "errors_after");
    int shown = count_of(effect, "times_shown");
    int up = count_of(effect, "automatic_up");
    int down = count_of(effect, "automatic_down");
    struct buffer text = {0};
    if (before || after) {
        buffer_printf(&text, "Its error came %d time%s before it and %d since.\n", before,
                      plural(before), after);
    }
    if (shown) {
        buffer_printf(&text, "It was shown %d time%s.\n", shown, plural(shown));
    }
    if (up || down) {
        buffer_printf(&text, "Test runs voted %d for it and %d against.\n", up, down);
    }
    return arena_take(&command->variables.arena, &text);
}

static void describe(struct command_context *command, const struct json *lesson) {
    struct screen *screen = &command->screen;
    screen_paragraph(screen, STYLE_BOLD, text_of(lesson, "lesson"));
    screen_end_line(screen);
    const struct {
        const char *label;
        enum style style;
        struct span text;
    } fields[] = {
        {"id", STYLE_NAME, text_of(lesson, "id")},
        {"replaced by", STYLE_WARNING, text_of(lesson, "superseded_by")},
        {"replaces", STYLE_PLAIN, text_of(lesson, "supersedes")},
        {"task", STYLE_PLAIN, text_of(lesson, "task")},
        {"critique", STYLE_PLAIN, text_of(lesson, "critique")},
        {"outcome", STYLE_PLAIN, text_of(lesson, "outcome")},
        {"tags", STYLE_PLAIN, tags_phrase(command, lesson)},
        {"pattern", STYLE_PLAIN, text_of(lesson, "pattern_id")},
        {"confidence", confidence_style(number_of(lesson, "confidence")),
         confidence_phrase(command, lesson)},
        {"effect", STYLE_PLAIN, effect_phrase(command, json_member(lesson, "effect"))},
        {"project", STYLE_PLAIN, text_of(lesson, "project")},
        {"added", STYLE_PLAIN, day_of(lesson, "created_at")},
        {"recalled", STYLE_PLAIN, day_of(lesson, "last_recalled")},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        screen_field(screen, MARGIN, fields[i].label, fields[i].style, fields[i].text);
    }
    for (const struct json *merged = json_items(json_member(lesson, "merged")); merged;
         merged = merged->next) {
        screen_field(screen, MARGIN, "also as", STYLE_PLAIN, text_of(merged, "lesson"));
    }
    show_errors(command, lesson);
    screen_field(screen, MARGIN, "draft", STYLE_PLAIN, text_of(lesson, "draft"));
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    command_find_lesson(&command, invocation->operands[0], "reflection_id");
    command_run(&command, ACCESS_READ, "sql/commands/show.sql");
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command show_command = {
    .name = "show",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show one lesson with its errors, votes and effect",
    .details = "ID is any part that only one lesson's id has, such as what 'reflect list' prints.",
    .options = {JSON_OPTION},
    .run = run,
};
