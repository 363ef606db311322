/* reflect stats: the store in a few numbers. */
#include "console/phrases.h"

enum { MARGIN = 12 };

static struct span tag_counts(struct command_context *command, const struct json *tags) {
    struct buffer text = {0};
    for (const struct json *tag = json_items(tags); tag; tag = tag->next) {
        buffer_printf(&text, "%s%s (%d)", text.size ? ", " : "", text_of(tag, "tag").data,
                      count_of(tag, "count"));
    }
    return arena_take(&command->variables.arena, &text);
}

static void start_line(struct screen *screen, const char *label) {
    screen_add(screen, STYLE_DIM, span_of(label));
    screen_move_to(screen, MARGIN);
}

static void show_commands(struct screen *screen, const char *label, const struct json *recovery,
                          const char *key) {
    if (number_of(recovery, key) > 0) {
        start_line(screen, label);
        screen_say(screen, STYLE_PLAIN, "%.1f commands until recovery, on average",
                   number_of(recovery, key));
    }
}

/* Whether the memory helps. */
static void show_recovery(struct screen *screen, const struct json *stats) {
    const struct json *recovery = json_member(stats, "recovery");
    int came_again = count_of(recovery, "came_again");
    int conversations = count_of(recovery, "conversations");
    start_line(screen, "remedies");
    screen_say(screen, STYLE_BOLD, "%d", count_of(stats, "remedies"));
    if (conversations) {
        start_line(screen, "mistakes");
        screen_say(screen, STYLE_PLAIN,
                   "%d in %d conversation%s; %d came again, %d of them answered",
                   count_of(recovery, "mistakes"), conversations, plural(conversations), came_again,
                   count_of(recovery, "answered"));
    }
    show_commands(screen, "answered", recovery, "commands_with_answer");
    show_commands(screen, "unanswered", recovery, "commands_without_answer");
}

static void describe(struct command_context *command, const struct json *stats) {
    struct screen *screen = &command->screen;
    const struct json *outcomes = json_member(stats, "by_outcome");
    const struct json *patterns = json_member(stats, "top_patterns");
    int total = count_of(stats, "total_reflections");
    start_line(screen, "lessons");
    screen_say(screen, STYLE_BOLD, "%d (%d in the last 7 days)", total,
               count_of(stats, "reflections_this_week"));
    if (total) {
        start_line(screen, "outcomes");
        screen_say(screen, STYLE_PLAIN, "%d success, %d failure, %d partial",
                   count_of(outcomes, "success"), count_of(outcomes, "failure"),
                   count_of(outcomes, "partial"));
        start_line(screen, "confidence");
        screen_say(screen, STYLE_PLAIN, "%.2f on average", number_of(stats, "avg_confidence"));
    }
    screen_field(screen, MARGIN, "top tags", STYLE_PLAIN,
                 tag_counts(command, json_member(stats, "top_tags")));
    show_recovery(screen, stats);
    if (command->workspace.file.db) {
        screen_field(screen, MARGIN, "store", STYLE_PLAIN, span_of(command->workspace.place.store));
    }
    if (json_count(patterns)) {
        screen_end_line(screen);
        show_patterns(command, patterns);
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    command_run(&command, ACCESS_READ, "sql/tools/get_reflection_stats.sql");
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command stats_command = {
    .name = "stats",
    .summary = "Count the lessons, and the mistakes that came again",
    .options = {JSON_OPTION},
    .run = run,
};
