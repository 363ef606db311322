/* reflect report: the store as one HTML page. */
#include "base/embedded.h"
#include "console/phrases.h"
#include "host/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define USUAL_OUTPUT "reflect-report.html"

/* With `<` escaped, no stored text can end the script element that holds the data. */
static void add_data(struct buffer *page, struct span json) {
    add_inert_json(page, json, "<");
}

struct page {
    struct variables *variables;
    unsigned long long nonce[2]; /* marks the page's own scripts */
    struct buffer text;
    int lessons;
};

static int add_lesson(void *context, sqlite3_stmt *row, struct error *error) {
    struct page *page = context;
    buffer_add_text(&page->text, page->lessons++ ? ",\n" : "");
    add_data(&page->text, statement_text(row, 0));
    return page->text.failed ? error_no_memory(error) : SQLITE_OK;
}

/* Copies a template, and fills each {{slot}} in it with data or with the template of that name. */
static int add_template(struct store *store, struct page *page, struct span name,
                        struct error *error) {
    char path[64];
    (void)snprintf(path, sizeof path, "cli/report/%.*s.html", SPAN_FORMAT(name));
    int code = SQLITE_OK;
    for (struct span rest = span_of(embedded_text(path)); rest.size && code == SQLITE_OK;) {
        struct span before = span_head(rest, span_find(rest, "{{"));
        buffer_add(&page->text, before);
        rest = span_from(rest, before.size + 2);
        struct span slot = span_head(rest, span_find(rest, "}}"));
        rest = span_from(rest, slot.size + 2);
        if (span_is(slot, "lessons")) {
            code = script_visit(store, "sql/commands/report_lessons.sql", NULL, add_lesson, page,
                                error);
        } else if (span_is(slot, "summary")) {
            struct span summary = {0};
            code =
                script_result(store, "sql/commands/report.sql", page->variables, &summary, error);
            add_data(&page->text, summary);
        } else if (span_is(slot, "nonce")) {
            buffer_printf(&page->text, "%016llx%016llx", page->nonce[0], page->nonce[1]);
        } else if (slot.size) {
            code = add_template(store, page, slot, error);
        }
    }
    return code;
}

static int make_page(struct store *store, void *context, struct error *error) {
    struct page *page = context;
    sqlite3_randomness(sizeof page->nonce, page->nonce);
    int code = add_template(store, page, span_of("page"), error);
    return code == SQLITE_OK && page->text.failed ? error_no_memory(error) : code;
}

static bool is_store_file(struct arena *arena, const char *path, const char *store) {
    return path_is_same_file(path, store) ||
           path_is_same_file(path, arena_printf(arena, "%s-wal", store)) ||
           path_is_same_file(path, arena_printf(arena, "%s-shm", store));
}

static void save(struct command_context *command, const char *path, const struct page *page) {
    const struct buffer *text = &page->text;
    if (is_store_file(&command->variables.arena, path, command->workspace.place.store)) {
        command_reject_usage(command, "%s is the store itself; name another file", path);
        return;
    }
    FILE *file = fopen(path, "w");
    bool is_written = file && fwrite(buffer_text(text), 1, text->size, file) == text->size;
    if (!file || fclose(file) != 0 || !is_written) {
        command->code =
            error_set(&command->error, SQLITE_ERROR, "cannot write %s: %s", path, strerror(errno));
    }
    struct buffer json = {0};
    buffer_add_char(&json, '{');
    json_add_member(&json, "path", path);
    buffer_printf(&json, ",\"lessons\":%d,\"bytes\":%llu}", page->lessons,
                  (unsigned long long)text->size);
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
    struct page page = {.variables = &command.variables};
    command_start(&command, invocation);
    const char *path = choose_path(&command);
    bool is_printed = strcmp(path, "-") == 0;
    if (is_printed && command_wants_json(&command)) {
        command_reject_usage(&command, "--json and --output - both need standard output");
    }
    if (command_is_ok(&command)) {
        variables_set_text(&command.variables, "project",
                           span_of(path_name(command.workspace.place.root)));
    }
    /* In one transaction, so that the charts and the table agree. */
    command_transact(&command, ACCESS_READ, make_page, &page);
    command_flush(&command);
    if (command_is_ok(&command) && is_printed) {
        (void)fwrite(buffer_text(&page.text), 1, page.text.size, stdout);
    } else if (command_is_ok(&command)) {
        save(&command, path, &page);
        command_print(&command, describe);
    }
    buffer_free(&page.text);
    return command_finish(&command);
}

const struct command report_command = {
    .name = "report",
    .summary = "Write an HTML page of charts and all lessons",
    .details = "The page is one file that needs no network. It holds the text of every lesson.",
    .options = {{"output", "FILE", "Where to write, or - (default " USUAL_OUTPUT ")"}, JSON_OPTION},
    .run = run,
};
