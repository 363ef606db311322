/* reflect import: merges an export, or another store, into this project's. */
#include "command.h"
#include "sharing/database.h"
#include "sharing/merge.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

static const struct phrase {
    const char *count;
    const char *one;
    const char *many;
} additions[] =
    {
        {"lessons", "new lesson", "new lessons"},
        {"updated", "updated lesson", "updated lessons"},
        {"wordings", "wording", "wordings"},
        {"signals", "signal", "signals"},
        {"votes", "vote", "votes"},
        {"supersessions", "supersession", "supersessions"},
},
  remarks[] = {
      {"conflicts", "lesson has more than one text; the others are kept as its wordings",
       "lessons have more than one text; the others are kept as their wordings"},
      {"forgotten", "lesson was left out because it was forgotten here",
       "lessons were left out because they were forgotten here"},
      {"orphans", "lesson is neither in the file nor here, so the lines about it were skipped",
       "lessons are neither in the file nor here, so the lines about them were skipped"},
};

static bool print_count(const struct variables *counts, const struct phrase *phrase,
                        const char *before, const char *after) {
    int64_t count = variables_int(counts, phrase->count, 0);
    if (count) {
        printf("%s%" PRId64 " %s%s", before, count, count == 1 ? phrase->one : phrase->many, after);
    }
    return count;
}

static void print_summary(const struct variables *counts) {
    bool has_news = false;
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        has_news |= print_count(counts, &additions[i], has_news ? ", " : "Imported ", "");
    }
    puts(has_news ? "." : "Nothing new.");
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        print_count(counts, &remarks[i], "", ".\n");
    }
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
    int code =
        is_database(file) ? stage_database(stage, path, error) : stage_file(stage, file, error);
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
    struct workspace workspace = {0};
    struct progress progress;
    progress_start(&progress, "Reading");
    struct stage stage = {.progress = &progress};
    struct variables counts = {0};
    struct error error;
    int code = workspace_load(&workspace, NULL, &error);
    if (code == SQLITE_OK) {
        code = stage_source(&workspace, &stage, invocation->operands[0], &error);
    }
    if (code == SQLITE_OK) {
        code = merge_staged(&workspace, &stage, &counts, &error);
    }
    workspace_free(&workspace);
    progress_clear(&progress);
    if (code == SQLITE_OK && invocation_option(invocation, "json")) {
        puts(variables_text(&counts, "result").data);
    } else if (code == SQLITE_OK) {
        print_summary(&counts);
    }
    variables_free(&counts);
    return code == SQLITE_OK ? EXIT_OK : command_fail("%s", error.message);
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
