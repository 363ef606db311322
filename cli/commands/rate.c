/* reflect rate: a vote on a lesson. */
#include "people/phrases.h"

static const struct {
    const char *helpful;
    const char *unhelpful;
} verdicts[] = {
    {"helpful", "unhelpful"}, {"up", "down"},    {"yes", "no"},
    {"good", "bad"},          {"true", "false"}, {"1", "0"},
};

static void take_verdict(struct errand *errand) {
    const struct invocation *invocation = errand->invocation;
    struct span word = span_of(invocation->operands[1]);
    int ups = invocation_option(invocation, "helpful") != NULL;
    int downs = invocation_option(invocation, "unhelpful") != NULL;
    int given = ups + downs + (word.data != NULL);
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        ups += span_is_ignoring_case(word, verdicts[i].helpful);
        downs += span_is_ignoring_case(word, verdicts[i].unhelpful);
    }
    if (given != 1 || ups + downs != 1) {
        errand_misuse(errand,
                      "rate needs one verdict: helpful or unhelpful (up or down, yes or no)");
    }
    variables_set_int(&errand->variables, "helpful", ups);
}

static void describe(struct errand *errand, const struct json *result) {
    screen_say(&errand->screen, STYLE_PLAIN, "Confidence is now %s",
               confidence_phrase(errand, result).data);
}

static int run(const struct invocation *invocation) {
    struct errand errand;
    errand_start(&errand, invocation);
    take_verdict(&errand);
    errand_find_lesson(&errand, invocation->operands[0], "reflection_id");
    errand_run(&errand, ACCESS_UPDATE, "sql/tools/rate_reflection.sql");
    errand_print(&errand, describe);
    return errand_finish(&errand);
}

const struct command rate_command = {
    .name = "rate",
    .operands = "ID helpful|unhelpful",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Say whether a lesson helped",
    .details = "The verdict may also be up or down, or yes or no. It moves the lesson's\n"
               "confidence, and so its rank.",
    .options = {{"helpful", NULL, "The same as the word"},
                {"unhelpful", NULL, "The same as the word"},
                JSON_OPTION},
    .run = run,
};
