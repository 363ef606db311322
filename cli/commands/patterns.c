/* reflect patterns: the commonest kinds of mistake. */
#include "console/phrases.h"

static void describe(struct command_context *command, const struct json *result) {
    const struct json *patterns = json_member(result, "patterns");
    if (json_count(patterns)) {
        show_patterns(command, patterns);
    } else {
        command_note(command, "No patterns found.");
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    command_take_count(&command, "min-occurrences", "min_occurrences");
    command_take_text(&command, "category", NULL);
    command_take_count(&command, "limit", "limit");
    command_run(&command, ACCESS_READ, "sql/tools/get_error_patterns.sql");
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command patterns_command = {
    .name = "patterns",
    .summary = "List the kinds of mistake made most often, with their trends",
    .details = "Each bar is 7 days, ending today, and is scaled to the pattern's busiest week.\n"
               "The trend compares the last 7 days with the 7 before.",
    .options = {{"min-occurrences", "N", "Only patterns seen this often (default 1)"},
                {"category", "NAME", "Only this category, such as type_error"},
                {"limit", "N", "Most patterns to print (default 20)"},
                JSON_OPTION},
    .run = run,
};
