/* reflect forget: erases a lesson and its traces. */
#include "people/phrases.h"

static const char *id_of(const struct errand *errand) {
    return variables_text(&errand->variables, "reflection_id").data;
}

static void scrub(struct errand *errand) {
    struct workspace *workspace = &errand->workspace;
    struct error fault;
    errand->progress.activity = "Erasing";
    int code = workspace_check(workspace, store_scrub(&workspace->file, &fault), &fault);
    if (code != SQLITE_OK) {
        errand->code = error_set(&errand->error, code,
                                 "the lesson is deleted, but its words may remain in the file "
                                 "until you run 'reflect forget %s' again: %s",
                                 id_of(errand), fault.message);
    }
}

static void describe(struct errand *errand, const struct json *result) {
    bool is_deleted = json_is_true(json_member(result, "deleted"));
    screen_say(&errand->screen, STYLE_PLAIN, "%s %s", is_deleted ? "Forgot" : "Already forgot",
               id_of(errand));
}

static int run(const struct invocation *invocation) {
    struct errand errand;
    errand_start(&errand, invocation);
    /* The whole id of a forgotten lesson repeats the scrub, which may have failed. */
    variables_set_text(&errand.variables, "reflection_id", span_of(invocation->operands[0]));
    errand_run(&errand, ACCESS_READ, "sql/commands/was_forgotten.sql");
    if (!variables_int(&errand.variables, "was_forgotten", false)) {
        errand_find_lesson(&errand, invocation->operands[0], "reflection_id");
    }
    errand_run(&errand, ACCESS_UPDATE, "sql/tools/forget_reflection.sql");
    if (errand_is_sound(&errand) && variables_int(&errand.variables, "needs_scrub", false)) {
        scrub(&errand);
    }
    errand_print(&errand, describe);
    return errand_finish(&errand);
}

const struct command forget_command = {
    .name = "forget",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Erase a lesson for good",
    .details = "Its words leave the file, the log and the search index, and an import does not\n"
               "bring it back. To correct a lesson, use 'reflect add --supersedes ID' instead.",
    .options = {JSON_OPTION},
    .run = run,
};
