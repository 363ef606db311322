/* reflect patterns: the commonest kinds of mistake. */
#include "people/phrases.h"

static void describe(struct errand *errand, const struct json *result) {
    const struct json *patterns = json_member(result, "patterns");
    if (json_count(patterns)) {
        show_patterns(errand, patterns);
    } else {
        errand_note(errand, "No patterns found.");
    }
}

static int run(const struct invocation *invocation) {
    struct errand errand;
    errand_start(&errand, invocation);
    errand_take_count(&errand, "min-occurrences", "min_occurrences");
    errand_take_text(&errand, "category", NULL);
    errand_take_count(&errand, "limit", "limit");
    errand_run(&errand, ACCESS_READ, "sql/tools/get_error_patterns.sql");
    errand_print(&errand, describe);
    return errand_finish(&errand);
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
