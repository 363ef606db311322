/* reflect recall: the lessons that bear on a task or an error. */
#include "people/input.h"
#include "people/phrases.h"

static void show_lesson(struct errand *errand, const struct json *found,
                        const struct json *shared) {
    struct screen *screen = &errand->screen;
    const struct json *lesson = json_member(found, "reflection");
    screen_add(screen, STYLE_NAME, short_id(lesson, shared));
    screen_move_to(screen, screen->column + 2);
    if (screen->column > FIELD_MARGIN) {
        screen_end_line(screen);
    }
    screen_move_to(screen, FIELD_MARGIN);
    screen_paragraph(screen, STYLE_BOLD, text_of(lesson, "lesson"));
    screen_field(screen, FIELD_MARGIN, "    task", STYLE_PLAIN,
                 text_of(lesson, "task_description"));
    screen_field(screen, FIELD_MARGIN, "     why", STYLE_PLAIN, text_of(lesson, "critique"));
    if (json_is_true(json_member(lesson, "is_other_project"))) {
        screen_field(screen, FIELD_MARGIN, "    from", STYLE_WARNING, text_of(lesson, "project"));
    }
    screen_field(screen, FIELD_MARGIN, "   draft", STYLE_PLAIN, text_of(lesson, "draft"));
    screen_field(screen, FIELD_MARGIN, "    tags", STYLE_PLAIN, tags_phrase(errand, lesson));
    screen_move_to(screen, FIELD_MARGIN);
    screen_say(screen, STYLE_DIM, "relevance %.2f, confidence %s",
               number_of(found, "relevance_score"), confidence_phrase(errand, lesson).data);
}

static void describe(struct errand *errand, const struct json *result) {
    const struct json *first = json_items(json_member(result, "reflections"));
    const struct json *shared = first ? shared_endings(errand) : NULL;
    const struct json *watched = json_member(result, "patterns_to_watch");
    for (const struct json *found = first; found; found = found->next) {
        show_lesson(errand, found, shared);
        if (found->next || json_count(watched)) {
            screen_end_line(&errand->screen);
        }
    }
    if (!first) {
        errand_note(errand, "No lesson fits.");
    }
    if (json_count(watched)) {
        screen_say(&errand->screen, STYLE_WARNING, "Mistakes to watch for");
        show_patterns(errand, watched);
    }
    if (text_of(result, "note").size) {
        errand_note(errand, "%s", text_of(result, "note").data);
    }
}

static void take_query(struct errand *errand) {
    const char *task = invocation_option(errand->invocation, "task");
    const char *error = invocation_option(errand->invocation, "error");
    if (task && errand->invocation->operand_count) {
        errand_misuse(errand, "unexpected argument '%s' beside --task; quote text with spaces",
                      errand->invocation->operands[0]);
    } else if (!task && !error && !errand->invocation->operand_count) {
        errand_misuse(errand, "recall needs a TASK or --error");
    }
    variables_set_text(&errand->variables, "task", task ? span_of(task) : errand_operands(errand));
    if (error) {
        variables_set_text(&errand->variables, "error",
                           input_text(errand, span_of(error), "the error"));
    }
}

static int run(const struct invocation *invocation) {
    struct errand errand;
    errand_start(&errand, invocation);
    take_query(&errand);
    errand_take_tags(&errand);
    errand_take_count(&errand, "limit", "limit");
    errand_take_text(&errand, "scope", NULL);
    errand_take_flag(&errand, "full");
    errand_run(&errand, ACCESS_READ, "sql/tools/recall_reflections.sql");
    errand_print(&errand, describe);
    if (errand_is_sound(&errand) && variables_int(&errand.variables, "needs_afterwards", false)) {
        struct error ignored; /* a locked or read-only store has answered all the same */
        workspace_run(&errand.workspace, ACCESS_TOUCH, "sql/tools/mark_recalled.sql",
                      &errand.variables, &ignored);
    }
    return errand_finish(&errand);
}

const struct command recall_command = {
    .name = "recall",
    .operands = "[TASK...]",
    .most_operands = -1,
    .summary = "Find the lessons that bear on a task or an error",
    .details = "Prints the best first, and nothing when none fits.\n\n"
               "  reflect recall implement a date parser\n"
               "  cargo test 2>&1 | reflect recall --error -",
    .options = {{"task", "TEXT", "What is about to be done, in place of TASK"},
                {"error", "TEXT", "An error message or log, or - for standard input"},
                {"tags", LIST_VALUE, "Prefer lessons that have all of these tags"},
                {"limit", "N", "Most lessons to print (default 5)"},
                {"scope", "all|project", "Whether other projects' lessons count (default all)"},
                {"full", NULL, "Include drafts, and with --json signals"},
                JSON_OPTION},
    .run = run,
};
