/* reflect report: the store as one HTML page. */
#include "base/embedded.h"
#include "host/files.h"
#include "people/phrases.h"
#include "people/visit.h"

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

static int add_lessons(struct errand *errand, struct store *store, struct buffer *page) {
    struct lesson_rows rows = {.page = page};
    int code = visit_rows(store, "sql/commands/report_lessons.sql", NULL, add_lesson, &rows,
                          &errand->error);
    variables_set_int(&errand->variables, "lessons", rows.count);
    return code;
}

/* Copies a template, and fills each {{slot}} in it with data or with the template of that name. */
static int add_template(struct errand *errand, struct store *store, struct buffer *page,
                        struct span name) {
    char path[64];
    (void)snprintf(path, sizeof path, "cli/people/report/%.*s.html", SPAN_FORMAT(name));
    int code = SQLITE_OK;
    for (struct span rest = span_of(embedded_text(path)); rest.size && code == SQLITE_OK;) {
        struct span before = span_head(rest, span_find(rest, "{{"));
        buffer_add(page, before);
        rest = span_from(rest, before.size + 2);
        struct span slot = span_head(rest, span_find(rest, "}}"));
        rest = span_from(rest, slot.size + 2);
        if (span_is(slot, "lessons")) {
            code = add_lessons(errand, store, page);
        } else if (span_is(slot, "summary")) {
            add_data(page, variables_text(&errand->variables, "summary"));
        } else if (span_is(slot, "nonce")) {
            buffer_add(page, variables_text(&errand->variables, "nonce"));
        } else if (slot.size) {
            code = add_template(errand, store, page, slot);
        }
    }
    return code;
}

/* In one transaction, so that the charts and the table agree. */
static void make_page(struct errand *errand, struct buffer *page) {
    struct error *error = &errand->error;
    struct store *store = errand_open(errand, ACCESS_READ);
    if (!store) {
        return;
    }
    variables_set_text(&errand->variables, "project",
                       span_of(path_name(errand->workspace.place.root)));
    int code = store_execute(store, "BEGIN", error);
    if (code == SQLITE_OK) {
        code = script_run(store, "sql/commands/report.sql", &errand->variables, error);
    }
    if (code == SQLITE_OK) {
        code = add_template(errand, store, page, span_of("page"));
    }
    code = workspace_check(&errand->workspace, store_end(store, code, error), error);
    errand->code = code == SQLITE_OK && page->failed ? error_no_memory(error) : code;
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

static void save(struct errand *errand, const char *path, const struct buffer *page) {
    if (is_store_file(path, errand->workspace.place.store)) {
        errand_misuse(errand, "%s is the store itself; name another file", path);
        return;
    }
    FILE *file = fopen(path, "w");
    bool is_written = file && fwrite(buffer_text(page), 1, page->size, file) == page->size;
    if (!file || fclose(file) != 0 || !is_written) {
        errand->code =
            error_set(&errand->error, SQLITE_ERROR, "cannot write %s: %s", path, strerror(errno));
    }
    struct buffer json = {0};
    buffer_add_char(&json, '{');
    json_add_member(&json, "path", path);
    buffer_printf(&json, ",\"lessons\":%d,\"bytes\":%llu}",
                  (int)variables_int(&errand->variables, "lessons", 0),
                  (unsigned long long)page->size);
    variables_set_text(&errand->variables, "result", arena_take(&errand->variables.arena, &json));
}

static void describe(struct errand *errand, const struct json *result) {
    int lessons = count_of(result, "lessons");
    screen_say(&errand->screen, STYLE_PLAIN, "Wrote %s, with %d lesson%s",
               text_of(result, "path").data, lessons, plural(lessons));
}

/* A clone could ship a link under the usual name, to have another file overwritten. */
static const char *choose_path(struct errand *errand) {
    const char *path = invocation_option(errand->invocation, "output");
    struct stat status;
    if (!path && lstat(USUAL_OUTPUT, &status) == 0 && !S_ISREG(status.st_mode)) {
        errand_misuse(errand, USUAL_OUTPUT " is not a plain file; name another with --output");
    }
    return path ? path : USUAL_OUTPUT;
}

static int run(const struct invocation *invocation) {
    struct errand errand;
    struct buffer page = {0};
    errand_start(&errand, invocation);
    const char *path = choose_path(&errand);
    bool is_printed = strcmp(path, "-") == 0;
    if (is_printed && errand_wants_json(&errand)) {
        errand_misuse(&errand, "--json and --output - both need standard output");
    }
    make_page(&errand, &page);
    errand_flush(&errand);
    if (errand_is_sound(&errand) && is_printed) {
        (void)fwrite(buffer_text(&page), 1, page.size, stdout);
    } else if (errand_is_sound(&errand)) {
        save(&errand, path, &page);
        errand_print(&errand, describe);
    }
    buffer_free(&page);
    return errand_finish(&errand);
}

const struct command report_command = {
    .name = "report",
    .summary = "Write an HTML page of charts and all lessons",
    .details = "The page is one file that needs no network. It holds the text of every lesson.",
    .options = {{"output", "FILE", "Where to write, or - (default " USUAL_OUTPUT ")"}, JSON_OPTION},
    .run = run,
};
