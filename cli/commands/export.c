/* reflect export: writes the lessons for a team, or for an agent's instructions. */
#include "command.h"
#include "host/workspace.h"
#include "people/progress.h"
#include "sharing/markdown.h"
#include "sharing/outgoing.h"

#include <errno.h>
#include <stdio.h>

enum { DEFAULT_LIMIT = 20 };

struct output {
    bool is_markdown;
    bool takes_every_project;
    int limit;
    int count;
    struct progress progress;
};

static int write_text(struct output *output, struct span text, struct error *error) {
    progress_clear(&output->progress);
    output->progress.is_wanted = false;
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
    struct buffer item = {0};
    buffer_add_text(&item, output->count++ ? "" : "## Lessons learned\n\n");
    markdown_add_lesson(&item, statement_text(row, 0), statement_text(row, 1));
    int code = item.failed ? error_no_memory(error) : write_text(output, buffer_span(&item), error);
    buffer_free(&item);
    return code == SQLITE_OK && output->count == output->limit ? SQLITE_DONE : code;
}

static int export_from(struct workspace *workspace, struct output *output, struct error *error) {
    struct store *store = NULL;
    int code = workspace_open(workspace, ACCESS_READ, &store, error);
    if (code != SQLITE_OK) {
        return code;
    }
    progress_follow(&output->progress, store->db);
    code = store_execute(store, "BEGIN", error);
    if (code == SQLITE_OK) {
        code = outgoing_prepare(store, output->takes_every_project, error);
    }
    if (code == SQLITE_OK) {
        code = output->is_markdown
                   ? outgoing_visit(store, "sql/sharing/best.sql", write_item, output, error)
                   : outgoing_visit(store, "sql/sharing/lines.sql", write_line, output, error);
    }
    return workspace_check(workspace, store_end(store, code, error), error);
}

static int read_options(const struct invocation *invocation, struct output *output) {
    const char *format = invocation_option(invocation, "format");
    struct span limit = span_of(invocation_option(invocation, "limit"));
    output->takes_every_project = invocation_option(invocation, "all");
    output->is_markdown = span_is(span_of(format), "markdown");
    if (format && !output->is_markdown && strcmp(format, "jsonl") != 0) {
        return command_misused(invocation, "--format must be jsonl or markdown");
    }
    if (output->is_markdown && invocation_option(invocation, "json")) {
        return command_misused(invocation, "--json cannot go with --format markdown");
    }
    if (limit.data && !output->is_markdown) {
        return command_misused(invocation, "--limit needs --format markdown");
    }
    if (limit.data && (!span_take_int(&limit, &output->limit) || limit.size || !output->limit)) {
        return command_misused(invocation, "--limit must be a whole number, 1 or more");
    }
    return EXIT_OK;
}

static int run(const struct invocation *invocation) {
    struct output output = {.limit = DEFAULT_LIMIT};
    progress_start(&output.progress, "Exporting");
    int status = read_options(invocation, &output);
    if (status != EXIT_OK) {
        return status;
    }
    struct workspace workspace = {0};
    struct error error;
    int code = workspace_load(&workspace, NULL, &error);
    code = code == SQLITE_OK ? export_from(&workspace, &output, &error) : code;
    workspace_free(&workspace);
    progress_clear(&output.progress);
    clearerr(stdout); /* a failed write is reported here, once */
    return code == SQLITE_OK ? EXIT_OK : command_fail("%s", error.message);
}

const struct command export_command = {
    .name = "export",
    .summary = "Write the lessons as JSON Lines to share, or as Markdown",
    .details = "Writes this project's lessons, with their votes, to stdout: sorted JSON Lines to\n"
               "keep in git and merge with `reflect import`. Markdown lists the best of them\n"
               "for an AGENTS.md or CLAUDE.md.",
    .options = {{"format", "FORMAT", "jsonl (the default) or markdown"},
                {"limit", "N", "The most lessons that Markdown lists (20)"},
                {"all", NULL, "Include the store's other projects"},
                {"json", NULL, "The same as --format jsonl"}},
    .run = run,
};
