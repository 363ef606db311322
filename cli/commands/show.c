/* reflect show: all that is known of one lesson or remedy. */
#include "console/cues.h"
#include "console/phrases.h"

enum { MARGIN = 13 };

static bool is_cue(const struct json *lesson, struct span message) {
    const struct json *cue = json_items(json_member(lesson, "cues"));
    while (cue && !span_same(text_of(cue, "value"), message)) {
        cue = cue->next;
    }
    return cue != NULL;
}

/* Where the errors that the lesson is tied to were seen. */
static void show_sightings(struct command_context *command, const struct json *lesson) {
    const char *label = "seen at";
    for (const struct json *signal = json_items(json_member(lesson, "signals")); signal;
         signal = signal->next) {
        for (const struct json *error = json_items(json_member(signal, "errors")); error;
             error = error->next) {
            struct span place = place_phrase(command, error);
            struct span message = text_of(error, "message");
            if (place.size && is_cue(lesson, message)) {
                struct buffer text = {0};
                buffer_printf(&text, "%s: %s", place.data, message.data);
                screen_field(&command->screen, MARGIN, label, STYLE_PLAIN,
                             arena_take(&command->variables.arena, &text));
                label = "";
            }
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
    struct span successor = text_of(lesson, "superseded_by");
    bool is_retired = span_is(successor, "retired");
    const struct {
        const char *label;
        enum style style;
        struct span text;
    } fields[] = {
        {"id", STYLE_NAME, text_of(lesson, "id")},
        {is_retired ? "state" : "replaced by", STYLE_WARNING, successor},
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
        {"author", STYLE_PLAIN, text_of(lesson, "author")},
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
    show_sightings(command, lesson);
    show_cues(command, MARGIN, json_member(lesson, "cues"));
    show_missing_path(command, MARGIN, text_of(lesson, "missing_path"));
    screen_field(screen, MARGIN, "draft", STYLE_PLAIN, text_of(lesson, "draft"));
}

static void describe_remedy(struct command_context *command, const struct json *remedy) {
    struct screen *screen = &command->screen;
    screen_field(screen, MARGIN, "remedy", STYLE_NAME, text_of(remedy, "id"));
    screen_field(screen, MARGIN, "error", STYLE_PLAIN, text_of(remedy, "error"));
    screen_field(screen, MARGIN, "command", STYLE_PLAIN, text_of(remedy, "command"));
    screen_field(screen, MARGIN, "what worked", STYLE_BOLD, text_of(remedy, "fix"));
    screen_field(screen, MARGIN, "record", STYLE_PLAIN, remedy_record_phrase(command, remedy));
    screen_field(screen, MARGIN, "last seen", STYLE_PLAIN, day_of(remedy, "last_seen"));
    show_missing_path(command, MARGIN, text_of(remedy, "missing_path"));
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    bool is_remedy =
        command_find(&command, invocation->operands[0], "reflection_id") == MEMORY_REMEDY;
    command_run(&command, ACCESS_READ,
                is_remedy ? "sql/commands/show_remedy.sql" : "sql/commands/show.sql");
    command_print(&command, is_remedy ? describe_remedy : describe);
    return command_finish(&command);
}

const struct command show_command = {
    .name = "show",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show a remedy, or a lesson with its cues, votes and effect",
    .details = "ID is any part that only one lesson's id has, such as what 'reflect list' prints.",
    .options = {JSON_OPTION},
    .run = run,
};
