#include "console/cues.h"

#include "console/input.h"
#include "console/phrases.h"

void command_take_cues(struct command_context *command) {
    const char *given = invocation_option(command->invocation, "error");
    struct span error = given ? input_text(command, span_of(given), "the error") : span_of(NULL);
    if (given && !span_trim(error).size) {
        command_reject_usage(command, "--error is empty; give a message or a log");
    }
    variables_set_text(&command->variables, "error", error);
    command_take_text(command, "files", NULL);
    command_take_text(command, "guard", NULL);
    variables_set_null(&command->variables, "always");
    if (invocation_option(command->invocation, "always")) {
        variables_set_int(&command->variables, "always", true);
    }
}

void show_cues(struct command_context *command, size_t margin, const struct json *cues) {
    for (const struct json *cue = json_items(cues); cue; cue = cue->next) {
        struct span value = text_of(cue, "value");
        screen_field(&command->screen, margin, text_of(cue, "kind").data, STYLE_PLAIN,
                     value.size ? value : span_of("in every briefing"));
    }
}

void show_missing_path(struct command_context *command, size_t margin, struct span path) {
    if (path.size) {
        screen_field(
            &command->screen, margin, "stale", STYLE_WARNING,
            span_of(arena_printf(&command->variables.arena, "%s no longer exists", path.data)));
    }
}
