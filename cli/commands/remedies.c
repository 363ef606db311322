/* reflect remedies: what was seen to work after an error. */
#include "console/grid.h"
#include "console/phrases.h"

static const char *state_of(const struct json *remedy) {
    if (json_is_true(json_member(remedy, "is_quiet"))) {
        return "quiet";
    }
    return text_of(remedy, "missing_path").size ? "stale" : "";
}

static void describe(struct command_context *command, const struct json *result) {
    static const struct grid_column columns[] = {
        {"ID", .may_wrap = false},
        {"WORKED", .is_number = true},
        {"FAILED", .is_number = true, .is_optional = true},
        {"STATE", .is_optional = true},
        {"ERROR", .may_wrap = true},
        {"COMMAND", .may_wrap = true, .is_optional = true},
        {"FIX", .may_wrap = true},
    };
    struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns), .most_lines = 4};
    const struct json *remedies = json_member(result, "remedies");
    for (const struct json *remedy = json_items(remedies); remedy; remedy = remedy->next) {
        grid_add(&grid, STYLE_NAME, short_id(remedy, NULL));
        grid_printf(&grid, STYLE_PLAIN, "%d", count_of(remedy, "times_worked"));
        grid_printf(&grid, STYLE_DIM, "%d", count_of(remedy, "times_failed"));
        grid_add(&grid, STYLE_WARNING, span_of(state_of(remedy)));
        grid_add(&grid, STYLE_PLAIN, text_of(remedy, "error"));
        grid_add(&grid, STYLE_DIM, text_of(remedy, "command"));
        grid_add(&grid, STYLE_PLAIN, text_of(remedy, "fix"));
    }
    int shown = (int)json_count(remedies);
    int total = count_of(result, "total");
    if (shown) {
        grid_show(&grid, &command->screen);
    }
    if (!total) {
        command_note(command,
                     "No remedies yet. One is learned when a command fails and the same "
                     "job then passes; 'reflect learn' finds those in past conversations.");
    } else if (shown < total) {
        command_note(command, "%d of %d remedies; see more with --limit.", shown, total);
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    command_take_count(&command, "limit", "limit");
    command_run(&command, ACCESS_READ, "sql/commands/remedies.sql");
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command remedies_command = {
    .name = "remedies",
    .summary = "List what was seen to work after an error",
    .details = "WORKED counts conversations. A remedy that failed twice running is quiet, and one\n"
               "that names a path which is gone is stale. show, rate, forget and add --from take\n"
               "these ids.",
    .options = {{"limit", "N", "Most remedies to print (default 20)"}, JSON_OPTION},
    .run = run,
};
