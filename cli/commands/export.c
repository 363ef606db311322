/* reflect export: writes the lessons for a team, or for an agent's instructions. */
#include "console/context.h"

#include <errno.h>
#include <stdio.h>

enum { DEFAULT_LIMIT = 20 };

struct output {
    bool is_markdown;
    int64_t limit;
    int64_t count;
    struct progress *progress;
};

static int write_text(struct output *output, struct span text, struct error *error) {
    progress_clear(output->progress);
    output->progress->is_wanted = false; /* it would mix with the output */
    return fwrite(text.data, 1, text.size, stdout) == text.size
               ? SQLITE_OK
               : error_set(error, SQLITE_ERROR, "cannot write the output: %s", strerror(errno));
}

static int write_line(void *output, sqlite3_stmt *row, struct error *error) {
    struct span line = statement_text(row, 0);
    int code = line.data ? write_text(output, line, error) : error_no_memory(error);
    return code == SQLITE_OK ? write_text(output, span_of("\n"), error) : code;
}

static int write_item(void *context, sqlite3_stmt *row, struct error *error) {
    struct output *output = context;
    if (output->count == output->limit) {
        return SQLITE_DONE;
    }
    int code = write_text(output, span_of(output->count++ ? "" : "## Lessons learned\n\n"), error);
    return code == SQLITE_OK ? write_line(output, row, error) : code;
}

static struct output read_options(struct command_context *command) {
    command_take_text(command, "format", "jsonl");
    command_take_count(command, "limit", "limit");
    struct output output = {
        .is_markdown = span_is(variables_text(&command->variables, "format"), "markdown"),
        .limit = variables_int(&command->variables, "limit", DEFAULT_LIMIT),
        .progress = &command->progress,
    };
    if (output.is_markdown && command_wants_json(command)) {
        command_reject_usage(command, "--json cannot go with --format markdown");
    }
    if (!output.is_markdown && invocation_option(command->invocation, "limit")) {
        command_reject_usage(command, "--limit needs --format markdown");
    }
    return output;
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    command.progress.activity = "Exporting";
    struct output output = read_options(&command);
    variables_set_int(&command.variables, "all_projects", !!invocation_option(invocation, "all"));
    variables_set_null(&command.variables, "ids");
    if (output.is_markdown) {
        command_visit(&command, "sql/sharing/best.sql", write_item, &output);
    } else {
        command_visit(&command, "sql/sharing/export.sql", write_line, &output);
    }
    clearerr(stdout); /* a failed write has its error already */
    return command_finish(&command);
}

const struct command export_command = {
    .name = "export",
    .summary = "Write the lessons as JSON Lines to share, or as Markdown",
    .details = "Writes this project's lessons, with their votes, to stdout: sorted JSON Lines to\n"
               "keep in git and merge with `reflect import`. Markdown lists the best of them\n"
               "for an AGENTS.md or CLAUDE.md.",
    .options = {{"format", "jsonl|markdown", "What to write (jsonl)"},
                {"limit", "N", "The most lessons that Markdown lists (20)"},
                {"all", NULL, "Include the store's other projects"},
                {"json", NULL, "The same as --format jsonl"}},
    .run = run,
};
