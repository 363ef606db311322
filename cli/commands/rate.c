/* reflect rate: a vote on a lesson. */
#include "console/phrases.h"
#include "host/sharing.h"

static const struct {
    const char *helpful;
    const char *unhelpful;
} verdicts[] = {
    {"helpful", "unhelpful"}, {"up", "down"},    {"yes", "no"},
    {"good", "bad"},          {"true", "false"}, {"1", "0"},
};

static void take_verdict(struct command_context *command) {
    const struct invocation *invocation = command->invocation;
    struct span word = span_of(invocation->operands[1]);
    int ups = invocation_option(invocation, "helpful") != NULL;
    int downs = invocation_option(invocation, "unhelpful") != NULL;
    int given = ups + downs + (word.data != NULL);
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        ups += span_is_ignoring_case(word, verdicts[i].helpful);
        downs += span_is_ignoring_case(word, verdicts[i].unhelpful);
    }
    if (given != 1 || ups + downs != 1) {
        command_reject_usage(
            command, "rate needs one verdict: helpful or unhelpful (up or down, yes or no)");
    }
    variables_set_int(&command->variables, "helpful", ups);
}

static void describe(struct command_context *command, const struct json *result) {
    if (json_member(result, "times_worked")) {
        screen_say(&command->screen, STYLE_PLAIN, "The remedy has now %s",
                   remedy_record_phrase(command, result).data);
    } else {
        screen_say(&command->screen, STYLE_PLAIN, "Confidence is now %s",
                   confidence_phrase(command, result).data);
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    take_verdict(&command);
    command_find(&command, invocation->operands[0], "reflection_id");
    command_run(&command, ACCESS_UPDATE, "sql/tools/rate_reflection.sql");
    command_print(&command, describe);
    if (command_is_ok(&command)) {
        sharing_after_vote(&command.workspace);
    }
    return command_finish(&command);
}

const struct command rate_command = {
    .name = "rate",
    .operands = "ID helpful|unhelpful",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Say whether a lesson or a remedy helped",
    .details = "The verdict may also be up or down, or yes or no. It moves the lesson's\n"
               "confidence, and so its rank.",
    .options = {{"helpful", NULL, "The same as the word"},
                {"unhelpful", NULL, "The same as the word"},
                JSON_OPTION},
    .run = run,
};
