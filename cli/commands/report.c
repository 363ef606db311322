/* reflect report: the store as one HTML page. */
#include "base/embedded.h"
#include "console/phrases.h"
#include "host/files.h"
#include "host/query_rows.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define USUAL_OUTPUT "reflect-report.html"

/* With `<` escaped, no stored text can end the script element that holds the data. */
static void add_data(struct buffer *page, struct span json) {
    add_inert_json(page, json, "<");
}

struct lesson_rows {
    struct buffer *page;
    int count;
};

static int add_lesson(void *context, sqlite3_stmt *row, struct error *error) {
    struct lesson_rows *rows = context;
    buffer_add_text(rows->page, rows->count++ ? ",\n" : "");
    add_data(rows->page, statement_text(row, 0));
    return rows->page->failed ? error_no_memory(error) : SQLITE_OK;
}

static int add_lessons(struct command_context *command, struct store *store, struct buffer *page) {
    struct lesson_rows rows = {.page = page};
    int code = visit_rows(store, "sql/commands/report_lessons.sql", NULL, add_lesson, &rows,
                          &command->error);
    variables_set_int(&command->variables, "lessons", rows.count);
    return code;
}

/* Copies a template, and fills each {{slot}} in it with data or with the template of that name. */
static int add_template(struct command_context *command, struct store *store, struct buffer *page,
                        struct span name) {
    char path[64];
    (void)snprintf(path, sizeof path, "cli/report/%.*s.html", SPAN_FORMAT(name));
    int code = SQLITE_OK;
    for (struct span rest = span_of(embedded_text(path)); rest.size && code == SQLITE_OK;) {
        struct span before = span_head(rest, span_find(rest, "{{"));
        buffer_add(page, before);
        rest = span_from(rest, before.size + 2);
        struct span slot = span_head(rest, span_find(rest, "}}"));
        rest = span_from(rest, slot.size + 2);
        if (span_is(slot, "lessons")) {
            code = add_lessons(command, store, page);
        } else if (span_is(slot, "summary")) {
            add_data(page, variables_text(&command->variables, "summary"));
        } else if (span_is(slot, "nonce")) {
            buffer_add(page, variables_text(&command->variables, "nonce"));
        } else if (slot.size) {
            code = add_template(command, store, page, slot);
        }
    }
    return code;
}

/* In one transaction, so that the charts and the table agree. */
static void make_page(struct command_context *command, struct buffer *page) {
    struct error *error = &command->error;
    struct store *store = command_open(command, ACCESS_READ);
    if (!store) {
        return;
    }
    variables_set_text(&command->variables, "project",
                       span_of(path_name(command->workspace.place.root)));
    int code = store_execute(store, "BEGIN", error);
    if (code == SQLITE_OK) {
        code = script_run(store, "sql/commands/report.sql", &command->variables, error);
    }
    if (code == SQLITE_OK) {
        code = add_template(command, store, page, span_of("page"));
    }
    code = workspace_check(&command->workspace, store_end(store, code, error), error);
    command->code = code == SQLITE_OK && page->failed ? error_no_memory(error) : code;
}

static bool is_store_file(const char *path, const char *store) {
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    struct stat target;
    bool is_same = false;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !is_same && stat(path, &target) == 0; i++) {
        struct buffer name = {0};
        struct stat own;
        buffer_printf(&name, "%s%s", store, suffixes[i]);
        is_same = stat(buffer_text(&name), &own) == 0 && own.st_dev == target.st_dev &&
                  own.st_ino == target.st_ino;
        buffer_free(&name);
    }
    return is_same;
}

static void save(struct command_context *command, const char *path, const struct buffer *page) {
    if (is_store_file(path, command->workspace.place.store)) {
        command_reject_usage(command, "%s is the store itself; name another file", path);
        return;
    }
    FILE *file = fopen(path, "w");
    bool is_written = file && fwrite(buffer_text(page), 1, page->size, file) == page->size;
    if (!file || fclose(file) != 0 || !is_written) {
        command->code =
            error_set(&command->error, SQLITE_ERROR, "cannot write %s: %s", path, strerror(errno));
    }
    struct buffer json = {0};
    buffer_add_char(&json, '{');
    json_add_member(&json, "path", path);
    buffer_printf(&json, ",\"lessons\":%d,\"bytes\":%llu}",
                  (int)variables_int(&command->variables, "lessons", 0),
                  (unsigned long long)page->size);
    variables_set_text(&command->variables, "result", arena_take(&command->variables.arena, &json));
}

static void describe(struct command_context *command, const struct json *result) {
    int lessons = count_of(result, "lessons");
    screen_say(&command->screen, STYLE_PLAIN, "Wrote %s, with %d lesson%s",
               text_of(result, "path").data, lessons, plural(lessons));
}

/* A clone could ship a link under the usual name, to have another file overwritten. */
static const char *choose_path(struct command_context *command) {
    const char *path = invocation_option(command->invocation, "output");
    struct stat status;
    if (!path && lstat(USUAL_OUTPUT, &status) == 0 && !S_ISREG(status.st_mode)) {
        command_reject_usage(command,
                             USUAL_OUTPUT " is not a plain file; name another with --output");
    }
    return path ? path : USUAL_OUTPUT;
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    struct buffer page = {0};
    command_start(&command, invocation);
    const char *path = choose_path(&command);
    bool is_printed = strcmp(path, "-") == 0;
    if (is_printed && command_wants_json(&command)) {
        command_reject_usage(&command, "--json and --output - both need standard output");
    }
    make_page(&command, &page);
    command_flush(&command);
    if (command_is_ok(&command) && is_printed) {
        (void)fwrite(buffer_text(&page), 1, page.size, stdout);
    } else if (command_is_ok(&command)) {
        save(&command, path, &page);
        command_print(&command, describe);
    }
    buffer_free(&page);
    return command_finish(&command);
}

const struct command report_command = {
    .name = "report",
    .summary = "Write an HTML page of charts and all lessons",
    .details = "The page is one file that needs no network. It holds the text of every lesson.",
    .options = {{"output", "FILE", "Where to write, or - (default " USUAL_OUTPUT ")"}, JSON_OPTION},
    .run = run,
};
