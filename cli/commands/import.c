/* reflect import: merges an export, or another store, into this project's. */
#include "console/context.h"
#include "sharing/database.h"
#include "sharing/merge.h"

#include <errno.h>
#include <sys/stat.h>

struct phrase {
    const char *count;
    const char *one;
    const char *many;
};

static const struct phrase additions[] = {
    {"lessons", "new lesson", "new lessons"},
    {"updated", "updated lesson", "updated lessons"},
    {"wordings", "wording", "wordings"},
    {"signals", "signal", "signals"},
    {"votes", "vote", "votes"},
    {"supersessions", "supersession", "supersessions"},
};

static const struct phrase remarks[] = {
    {"conflicts", "lesson has more than one text; the later ones are kept as its wordings",
     "lessons have more than one text; the later ones are kept as their wordings"},
    {"forgotten", "lesson was left out because it was forgotten here",
     "lessons were left out because they were forgotten here"},
    {"orphans", "lesson is neither in the file nor here, so the lines about it were skipped",
     "lessons are neither in the file nor here, so the lines about them were skipped"},
};

static bool add_count(struct buffer *out, const struct json *counts, const struct phrase *phrase,
                      const char *before) {
    int count = json_int(json_member(counts, phrase->count), 0);
    if (count) {
        buffer_printf(out, "%s%d %s", before, count, count == 1 ? phrase->one : phrase->many);
    }
    return count;
}

static void describe(struct command_context *command, const struct json *counts) {
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        add_count(&text, counts, &additions[i], text.size ? ", " : "Imported ");
    }
    buffer_add_text(&text, text.size ? "." : "Nothing new.");
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        if (add_count(&text, counts, &remarks[i], "\n")) {
            buffer_add_char(&text, '.');
        }
    }
    screen_paragraph(&command->screen, STYLE_PLAIN, arena_take(&command->variables.arena, &text));
}

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && file->st_dev == other.st_dev && file->st_ino == other.st_ino;
}

static int stage_path(struct stage *stage, const char *path, const char *store_path,
                      struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return error_set(error, SQLITE_ERROR, "%s", strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        return error_set(error, SQLITE_ERROR, "a folder; name an export or a database in it");
    }
    if (is_same_file(&status, store_path)) {
        return error_set(error, SQLITE_ERROR, "that is this project's own store");
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        return error_set(error, SQLITE_ERROR, "%s", strerror(errno));
    }
    bool is_text = !is_database(file);
    stage->progress->total_bytes = is_text ? status.st_size : 0;
    int code = is_text ? stage_file(stage, file, error) : stage_database(stage, path, error);
    (void)fclose(file);
    return code;
}

static int stage_source(struct workspace *workspace, struct stage *stage, const char *path,
                        struct error *error) {
    int code = workspace_open(workspace, ACCESS_NONE, &stage->store, error);
    code = code == SQLITE_OK ? stage_begin(stage, error) : code;
    if (code != SQLITE_OK) {
        return code;
    }
    bool is_stdin = strcmp(path, "-") == 0;
    struct error cause;
    code = is_stdin ? stage_file(stage, stdin, &cause)
                    : stage_path(stage, path, workspace->place.store, &cause);
    return code == SQLITE_OK ? code
                             : error_set(error, code, "%.400s: %.500s. Nothing was imported.",
                                         is_stdin ? "stdin" : path, cause.message);
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    command.progress.activity = "Reading";
    struct stage stage = {.progress = &command.progress};
    if (command_is_ok(&command)) {
        command.code =
            stage_source(&command.workspace, &stage, invocation->operands[0], &command.error);
    }
    if (command_is_ok(&command)) {
        command.code = merge_staged(&command.workspace, &stage, &command.variables, &command.error);
    }
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Merge an export, or another reflect database, into the store",
    .details = "FILE is what `reflect export` wrote, - for stdin, or a database of reflect or of\n"
               "reflect-mcp 0.1, which is only read. Importing twice changes nothing, and a\n"
               "lesson that was forgotten here stays forgotten. After a bad line, nothing is\n"
               "imported.",
    .options = {{"json", NULL, "Print the counts as JSON"}},
    .run = run,
};
