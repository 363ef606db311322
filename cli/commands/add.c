/* reflect add: stores a lesson. */
#include "people/input.h"
#include "people/phrases.h"

static void describe(struct errand *errand, const struct json *result) {
    struct screen *screen = &errand->screen;
    bool is_duplicate = json_is_true(json_member(result, "is_duplicate"));
    screen_say(screen, STYLE_PLAIN, "%s %s", is_duplicate ? "Already known as" : "Stored as",
               text_of(result, "reflection_id").data);
    const struct json *similar = json_items(json_member(result, "similar"));
    if (similar) {
        screen_end_line(screen);
        screen_say(screen, STYLE_WARNING,
                   "Similar lessons. To replace one, add again with --supersedes ID.");
    }
    for (; similar; similar = similar->next) {
        screen_say(screen, STYLE_NAME, "%s", text_of(similar, "id").data);
        screen_move_to(screen, 2);
        screen_paragraph(screen, STYLE_PLAIN, text_of(similar, "lesson"));
    }
}

static void take_lesson(struct errand *errand) {
    const char *option = invocation_option(errand->invocation, "lesson");
    struct span given = option ? span_of(option) : errand_operands(errand);
    struct span lesson = span_trim(input_text(errand, given, "the lesson"));
    if (option && errand->invocation->operand_count) {
        errand_misuse(errand, "unexpected argument '%s' beside --lesson; quote text with spaces",
                      errand->invocation->operands[0]);
    } else if (!lesson.size) {
        errand_misuse(errand, "add needs a LESSON: what to do next time");
    }
    variables_set_text(&errand->variables, "lesson", lesson);
}

static int run(const struct invocation *invocation) {
    struct errand errand;
    errand_start(&errand, invocation);
    take_lesson(&errand);
    errand_take_text(&errand, "task", "");
    errand_take_text(&errand, "critique", "");
    errand_take_text(&errand, "outcome", "success");
    errand_take_tags(&errand);
    const char *replaced = invocation_option(invocation, "supersedes");
    if (replaced) {
        errand_find_lesson(&errand, replaced, "supersedes");
    }
    errand_run(&errand, ACCESS_CREATE, "sql/tools/store_reflection.sql");
    errand_print(&errand, describe);
    return errand_finish(&errand);
}

const struct command add_command = {
    .name = "add",
    .operands = "[LESSON]",
    .most_operands = 1,
    .summary = "Store a lesson",
    .details = "Secrets are redacted, and a lesson that repeats another is merged into it.\n"
               "With - as the lesson, it is read from standard input.\n\n"
               "  reflect add \"Close the pool before a test ends\" --tags db,tests",
    .options = {{"lesson", "TEXT", "What to do next time, in place of LESSON"},
                {"task", "TEXT", "What was being done; it helps recall"},
                {"critique", "TEXT", "What went wrong, and why"},
                {"outcome", OUTCOMES, "How it ended (default success)"},
                {"tags", LIST_VALUE, "Languages, libraries or topics"},
                {"supersedes", "ID", "A lesson that this one replaces"},
                JSON_OPTION},
    .run = run,
};
