/* reflect import: merges an export, a rule file or another store into this project's. */
#include "base/utf16.h"
#include "console/input.h"
#include "host/files.h"
#include "host/sharing.h"
#include "sharing/counts.h"
#include "sharing/database.h"

#include <errno.h>
#include <sys/stat.h>

struct source {
    struct buffer bytes;
    bool may_be_database;
};

static void describe(struct command_context *command, const struct json *result) {
    const struct json *lessons = json_member(result, "new");
    for (const struct json *lesson = json_items(lessons); lesson; lesson = lesson->next) {
        struct buffer text = {0};
        const char *task = json_text(json_member(lesson, "task"));
        buffer_printf(&text, "- %s", json_text(json_member(lesson, "lesson")));
        if (task && *task) {
            buffer_printf(&text, " (Task: %s)", task);
        }
        for (const struct json *cue = json_items(json_member(lesson, "cues")); cue;
             cue = cue->next) {
            buffer_printf(&text, " [%s]", json_text(cue));
        }
        screen_paragraph(&command->screen, STYLE_PLAIN,
                         arena_take(&command->variables.arena, &text));
    }
    counts_describe(command, result, lessons ? "Would import" : "Imported", "Nothing new.");
}

static bool is_database(const struct source *source) {
    return source->may_be_database && span_starts(buffer_span(&source->bytes), "SQLite format 3");
}

static bool keep(void *context, struct span bytes) {
    struct source *source = context;
    buffer_add(&source->bytes, bytes);
    return source->bytes.size <= SHARING_LARGEST_FILE && !is_database(source);
}

static int check_path(const char *path, const char *store_path, struct source *source,
                      struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return error_set(error, SQLITE_ERROR, "%s", strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        return error_set(error, SQLITE_ERROR, "a folder; name a file in it");
    }
    source->may_be_database = S_ISREG(status.st_mode);
    return path_is_same_file(path, store_path)
               ? error_set(error, SQLITE_ERROR, "that is this project's own store")
               : SQLITE_OK;
}

/* By its name, or else when it begins as Markdown does and no line is a JSON object. */
static bool is_markdown(const char *path, struct span bytes) {
    static const char *const endings[] = {".md", ".mdc", ".markdown", ".cursorrules"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (span_is_ignoring_case(span_of(strrchr(path, '.')), endings[i])) {
            return true;
        }
    }
    struct decoder decoder = {0};
    struct span text = decoder_feed(&decoder, bytes, true);
    span_take(&text, "\xef\xbb\xbf");
    text = span_trim(text);
    bool is_so = text.size && text.data[0] && strchr("#-*", text.data[0]) &&
                 !span_has(text, "\n{\"") && !span_has(text, "\r{\"");
    decoder_free(&decoder);
    return is_so;
}

static void read_source(struct command_context *command, const char *path) {
    struct source source = {0};
    if (strcmp(path, "-") != 0) {
        command->code = check_path(path, command->workspace.place.store, &source, &command->error);
    }
    input_stream(command, path, keep, &source);
    if (command_is_ok(command) && is_database(&source)) {
        buffer_truncate(&source.bytes, 0);
        command->code = database_export(path, &command->progress, &source.bytes, &command->error);
        path = "";
    }
    if (source.bytes.size > SHARING_LARGEST_FILE) {
        command->code = error_set(&command->error, SQLITE_TOOBIG, "larger than %d MB",
                                  SHARING_LARGEST_FILE >> 20);
    }
    struct span format = variables_text(&command->variables, "format");
    variables_set_int(&command->variables, "is_markdown",
                      format.data ? span_is(format, "markdown")
                                  : is_markdown(path, buffer_span(&source.bytes)));
    variables_set_text(&command->variables, "text", buffer_span(&source.bytes));
    command->variables.arena.failed |= source.bytes.failed;
    buffer_free(&source.bytes);
}

static int try_import(struct store *store, void *context, struct error *error) {
    struct variables *variables = context;
    struct span result = {0};
    int64_t last_seq = 0;
    int code = sql_read_numbers(store->db, "SELECT max(seq) FROM reflections", &last_seq, 1, error);
    code = code == SQLITE_OK ? sql_execute(store->db, "SAVEPOINT dry_run", error) : code;
    if (code == SQLITE_OK) {
        code = script_result(store, "sql/sharing/import.sql", variables, &result, error);
    }
    variables_set_int(variables, "last_seq", last_seq);
    variables_set_text(variables, "counts", result);
    if (code == SQLITE_OK) {
        code = script_result(store, "sql/sharing/dry_run.sql", variables, &result, error);
    }
    variables_set_text(variables, "result", result);
    return code == SQLITE_OK ? sql_execute(store->db, "ROLLBACK TO dry_run", error) : code;
}

/* A store is made only for lines that are known to be good. */
static void import(struct command_context *command) {
    enum access access = ACCESS_UPDATE;
    if (!path_exists(command->workspace.place.store)) {
        variables_set_text(&command->variables, "mode", span_of("check"));
        command_run(command, ACCESS_NONE, "sql/sharing/import.sql");
        const struct json *found = command_json(command, "result");
        if (json_int(json_member(found, "facts"), 0) &&
            !json_int(json_member(found, "bad_line"), 0)) {
            access = ACCESS_CREATE;
        }
        variables_set_null(&command->variables, "mode");
    }
    command->progress.activity = "Merging";
    command_run(command, access, "sql/sharing/import.sql");
}

/* Enough for a rule file. An idle server embeds the rest of a larger import. */
static void embed_lessons(struct command_context *command) {
    enum { MOST_EMBEDDED = 300 };
    command->progress.activity = "Embedding lessons";
    for (int i = 0; i < MOST_EMBEDDED && workspace_backfill(&command->workspace); i++) {
        progress_tick(&command->progress);
    }
}

static int run(const struct invocation *invocation) {
    const char *path = invocation->operands[0];
    bool is_dry = invocation_option(invocation, "dry-run");
    struct command_context command;
    command_start(&command, invocation);
    command_take_text(&command, "format", NULL);
    variables_set_null(&command.variables, "mode");
    if (!command_is_ok(&command)) {
        return command_finish(&command);
    }
    read_source(&command, path);
    if (is_dry) {
        command_transact(&command, ACCESS_UPDATE, try_import, &command.variables);
    } else {
        import(&command);
    }
    if (!command_is_ok(&command)) {
        struct error cause = command.error;
        error_set(&command.error, command.code, "%.400s: %.500s. Nothing was imported.",
                  strcmp(path, "-") == 0 ? "stdin" : path, cause.message);
    }
    if (command_is_ok(&command) && !is_dry) {
        embed_lessons(&command);
    }
    command_print(&command, describe);
    struct error fault;
    if (command_is_ok(&command) && !is_dry &&
        sharing_after_import(&command.workspace, command_json(&command, "result"), &fault)) {
        command_note(&command, "reflect: warning: %s", fault.message);
    }
    return command_finish(&command);
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Bring in an export, a rule file such as AGENTS.md, or another store",
    .details = "FILE is what `reflect export` wrote; an AGENTS.md, a CLAUDE.md or a Cursor .mdc\n"
               "file; lines such as {\"lesson\": \"...\"}; - for any of those on stdin; or a\n"
               "database of reflect or of reflect-mcp 0.1, which is only read. Importing twice\n"
               "changes nothing, and a lesson that was forgotten here stays forgotten. After a\n"
               "bad line, nothing is imported.",
    .options = {{"dry-run", NULL, "Show what would be imported, and change nothing"},
                {"format", "jsonl|markdown", "What FILE is, when its name does not say"},
                {"json", NULL, "Print the counts as JSON"}},
    .run = run,
};
