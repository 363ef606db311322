/* reflect learn: fills the memory from past conversations and logs. */
#include "console/phrases.h"
#include "learn/player.h"

#include <stdlib.h>

static void gather(struct command_context *command, struct sources *sources) {
    const struct invocation *invocation = command->invocation;
    /* It would answer for the folder of every transcript. */
    unsetenv("CLAUDE_PROJECT_DIR");
    if (command_is_ok(command) && !invocation->operand_count) {
        sources_find(sources);
    }
    for (int i = 0; i < invocation->operand_count && command_is_ok(command); i++) {
        command->code = sources_add(sources, invocation->operands[i], &command->error);
    }
    if (command_is_ok(command) && sources->arena.failed) {
        command->code = error_no_memory(&command->error);
    }
    sources_sort(sources);
}

static void summarise(struct command_context *command, const struct player *player) {
    struct variables *variables = &command->variables;
    struct buffer text = {0};
    buffer_printf(&text,
                  "{\"dry_run\":%s,\"commands\":%lld,\"edits\":%lld,\"logs\":%lld,"
                  "\"seen_before\":%lld,\"skipped\":{\"files\":%lld,\"unreadable_lines\":%lld,"
                  "\"other_records\":%lld,\"refused_steps\":%lld}}",
                  player->copy ? "true" : "false", (long long)player->commands,
                  (long long)player->edits, (long long)player->logs, (long long)player->seen_before,
                  (long long)player->unreadable_files, (long long)player->unreadable_lines,
                  (long long)player->other_records, (long long)player->refused_steps);
    variables_set_text(variables, "counts", arena_take(&variables->arena, &text));
    text = (struct buffer){.failed = player->conversations.failed};
    buffer_printf(&text, "[%s]", buffer_text(&player->conversations));
    variables_set_text(variables, "conversations", arena_take(&variables->arena, &text));
    /* The steps were written without waiting for the disk. An update waits for it once. */
    enum access access = player->has_begun ? ACCESS_UPDATE : ACCESS_READ;
    command_run(command, player->copy ? ACCESS_NONE : access, "sql/learn/summary.sql");
}

static void describe_reading(struct screen *screen, const struct json *result) {
    static const struct {
        const char *key;
        const char *noun;
        const char *rest;
    } counts[] = {
        {"commands", "new command", ""},
        {"edits", "new edit", ""},
        {"logs", "new log", ""},
        {"seen_before", "step", " seen before"},
        {"files", "file", " that could not be used"},
        {"unreadable_lines", "line", " cut, too long or not JSON"},
        {"other_records", "record", " with no command or edit"},
        {"refused_steps", "step", " that could not be recorded"},
    };
    const struct json *groups[] = {result, json_member(result, "skipped")};
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        struct buffer line = {0};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            int count = count_of(groups[group], counts[i].key);
            if (count) {
                buffer_printf(&line, "%s%d %s%s%s", line.size ? ", " : "", count, counts[i].noun,
                              plural(count), counts[i].rest);
            }
        }
        if (line.size) {
            screen_say(screen, STYLE_DIM, "%s %s.", group ? "Skipped" : "Read", buffer_text(&line));
        }
        buffer_free(&line);
    }
}

static void describe(struct command_context *command, const struct json *result) {
    struct screen *screen = &command->screen;
    int conversations = count_of(result, "conversations");
    int repeats = count_of(result, "came_again");
    int remedies = count_of(result, "remedies");
    describe_reading(screen, result);
    if (!conversations) {
        screen_say(screen, STYLE_PLAIN, "Found no past conversation%s.",
                   command->invocation->operand_count ? " or log there" : " of this project");
        return;
    }
    if (json_is_true(json_member(result, "dry_run"))) {
        screen_say(screen, STYLE_PLAIN, "This was a dry run, and nothing was stored.");
    } else if (remedies) {
        screen_say(screen, STYLE_PLAIN, "The memory has %d %s: see `reflect remedies`.", remedies,
                   remedies == 1 ? "remedy" : "remedies");
    }
    screen_say(screen, STYLE_BOLD, "In %d conversation%s, %d mistake%s came again.", conversations,
               plural(conversations), repeats, plural(repeats));
    for (const struct json *top = json_items(json_member(result, "top")); top; top = top->next) {
        int times = count_of(top, "conversations");
        screen_move_to(screen, 2);
        screen_say(screen, STYLE_PLAIN, "\"%s\", in %d conversation%s", text_of(top, "error").data,
                   times, plural(times));
        if (text_of(top, "fix").size) {
            screen_move_to(screen, 4);
            screen_say(screen, STYLE_GOOD, "What worked: %s", text_of(top, "fix").data);
        }
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    struct sources sources = {.place = &command.workspace.place};
    struct player player = {.command = &command};
    gather(&command, &sources);
    if (invocation_option(invocation, "dry-run")) {
        player_use_copy(&player);
    }
    progress_start(&command.progress, "Learning");
    command.progress.total_bytes = sources.total_size;
    for (size_t i = 0; i < sources.count && command_is_ok(&command); i++) {
        player_play(&player, &sources.items[i]);
    }
    player.unreadable_files += sources.skipped_files;
    summarise(&command, &player);
    command_print(&command, describe);
    player_free(&player);
    arena_free(&sources.arena);
    return command_finish(&command);
}

const struct command learn_command = {
    .name = "learn",
    .operands = "[PATH...]",
    .most_operands = -1,
    .summary = "Fill the memory from past conversations and logs",
    .details =
        "Reads this project's transcripts of Claude Code, Codex, Gemini CLI, Copilot CLI and\n"
        "OpenCode, or the transcripts, CI logs and folders given. It stores errors and\n"
        "commands, but no prompt or output, and counts nothing twice.",
    .options = {{"dry-run", NULL, "Say what would be learned, and store nothing"}, JSON_OPTION},
    .run = run,
};
