/* reflect list: the stored lessons, newest first. */
#include "people/grid.h"
#include "people/phrases.h"
#include "text/words.h"

/* fold(text): SQL's own lower() knows only ASCII, and tags compare without case in any script. */
static void fold(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    struct buffer folded = {0};
    words_fold(&folded, span_of((const char *)sqlite3_value_text(arguments[0])));
    if (folded.failed) {
        sqlite3_result_error_nomem(context);
    } else {
        sqlite3_result_text(context, buffer_text(&folded), -1, SQLITE_TRANSIENT);
    }
    buffer_free(&folded);
}

static void show_lessons(struct errand *errand, const struct json *lessons) {
    static const struct grid_column columns[] = {
        {"ID", .may_wrap = false},      {"CONF", .is_optional = true},
        {"ADDED", .is_optional = true}, {"STATE", .is_optional = true},
        {"LESSON", .may_wrap = true},
    };
    struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns), .most_lines = 3};
    const struct json *shared = shared_endings(errand);
    for (const struct json *lesson = json_items(lessons); lesson; lesson = lesson->next) {
        double confidence = number_of(lesson, "confidence");
        bool is_superseded = text_of(lesson, "superseded_by").size;
        grid_add(&grid, STYLE_NAME, short_id(lesson, shared));
        grid_printf(&grid, confidence_style(confidence), "%.2f", confidence);
        grid_add(&grid, STYLE_DIM, day_of(lesson, "created_at"));
        grid_add(&grid, STYLE_WARNING, span_of(is_superseded ? "superseded" : ""));
        grid_add(&grid, is_superseded ? STYLE_DIM : STYLE_PLAIN, text_of(lesson, "lesson"));
    }
    grid_show(&grid, &errand->screen);
}

static void describe(struct errand *errand, const struct json *result) {
    const struct json *lessons = json_member(result, "lessons");
    size_t shown = json_count(lessons);
    int total = count_of(result, "total");
    if (shown) {
        show_lessons(errand, lessons);
    }
    if (!total) {
        errand_note(errand, "No lessons found.");
    } else if (shown < (size_t)total) {
        errand_note(errand, "%zu of %d lesson%s; --all lists the rest.", shown, total,
                    plural(total));
    }
}

static int run(const struct invocation *invocation) {
    struct errand errand;
    errand_start(&errand, invocation);
    errand_take_count(&errand, "limit", "limit");
    errand_take_flag(&errand, "all");
    errand_take_tags(&errand);
    errand_take_text(&errand, "pattern", NULL);
    errand_take_text(&errand, "outcome", NULL);
    errand_take_flag(&errand, "superseded");
    struct store *store = errand_open(&errand, ACCESS_READ);
    if (store && sqlite3_create_function(store->db, "fold", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                         NULL, fold, NULL, NULL) != SQLITE_OK) {
        errand.code = error_no_memory(&errand.error);
    }
    errand_run(&errand, ACCESS_READ, "sql/commands/list.sql");
    errand_print(&errand, describe);
    return errand_finish(&errand);
}

const struct command list_command = {
    .name = "list",
    .summary = "List the stored lessons, newest first",
    .details = "The ID column is the end of each id. Other commands take it, or any other part\n"
               "that only one id has.",
    .options = {{"limit", "N", "Most lessons to print (default 20)"},
                {"all", NULL, "Print every lesson"},
                {"tags", "A,B", "Only lessons that have all of these tags"},
                {"pattern", "SLUG", "Only lessons written for this pattern"},
                {"outcome", "OUTCOME", "Only lessons that ended in success, failure or partial"},
                {"superseded", NULL, "Include lessons that others have replaced"},
                JSON_OPTION},
    .run = run,
};
