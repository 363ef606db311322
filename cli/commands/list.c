/* reflect list: the stored lessons, newest first. */
#include "console/grid.h"
#include "console/phrases.h"

enum { FLUSH_SIZE = 64 * 1024 };

struct listing {
    struct command_context *command;
    struct grid grid;
    const struct json *shared;
    int count;
};

static int add_object(void *context, sqlite3_stmt *row, struct error *error) {
    struct listing *listing = context;
    struct buffer *out = &listing->command->screen.out;
    buffer_add_text(out, listing->count++ ? "," : "");
    add_inert_json(out, statement_text(row, 0), "");
    if (out->size > FLUSH_SIZE) {
        command_flush(listing->command);
        listing->command->progress.is_wanted = false; /* it would erase the unfinished line */
    }
    return command_is_ok(listing->command) ? SQLITE_OK : error_no_memory(error);
}

static const char *state_of(const struct json *lesson) {
    struct span successor = text_of(lesson, "superseded_by");
    if (successor.size) {
        return span_is(successor, "retired") ? "retired" : "superseded";
    }
    if (text_of(lesson, "missing_path").size) {
        return "stale";
    }
    return json_is_true(json_member(lesson, "is_personal")) ? "personal" : "";
}

static int add_cells(void *context, sqlite3_stmt *row, struct error *error) {
    struct listing *listing = context;
    struct grid *grid = &listing->grid;
    struct arena arena = {0};
    struct json *lesson = NULL;
    int code = json_parse(&arena, statement_text(row, 0), &lesson, error);
    if (code == SQLITE_OK) {
        double confidence = number_of(lesson, "confidence");
        bool is_superseded = text_of(lesson, "superseded_by").size;
        grid_add(grid, STYLE_NAME, short_id(lesson, listing->shared));
        grid_printf(grid, confidence_style(confidence), "%.2f", confidence);
        grid_add(grid, STYLE_DIM, day_of(lesson, "created_at"));
        grid_add(grid, STYLE_WARNING, span_of(state_of(lesson)));
        struct span missing = text_of(lesson, "missing_path");
        if (missing.size) {
            grid_printf(grid, STYLE_PLAIN, "[%s no longer exists] %s", missing.data,
                        text_of(lesson, "lesson").data);
        } else {
            grid_add(grid, is_superseded ? STYLE_DIM : STYLE_PLAIN, text_of(lesson, "lesson"));
        }
        listing->count++;
    }
    arena_free(&arena);
    return code;
}

static void print_json(struct command_context *command, int total, const struct json *remedies) {
    buffer_add_text(&command->screen.out, "{\"lessons\":[");
    command_visit(command, "sql/commands/list_lessons.sql", add_object,
                  &(struct listing){.command = command});
    buffer_printf(&command->screen.out, "],\"total\":%d", total);
    if (json_count(remedies)) {
        buffer_add_text(&command->screen.out, ",\"remedies\":");
        add_inert_json(&command->screen.out, remedies->source, "");
    }
    buffer_add_text(&command->screen.out, "}\n");
}

static void add_stale_remedy(struct grid *grid, const struct json *remedy) {
    grid_add(grid, STYLE_NAME, short_id(remedy, NULL));
    grid_add(grid, STYLE_PLAIN, span_of(""));
    grid_add(grid, STYLE_DIM, day_of(remedy, "last_seen"));
    grid_add(grid, STYLE_WARNING, span_of("stale"));
    grid_printf(grid, STYLE_PLAIN, "[%s no longer exists] Remedy: %s",
                text_of(remedy, "missing_path").data, text_of(remedy, "fix").data);
}

static void print_table(struct command_context *command, int total, const struct json *remedies) {
    static const struct grid_column columns[] = {
        {"ID", .may_wrap = false},      {"CONF", .is_optional = true},
        {"ADDED", .is_optional = true}, {"STATE", .is_optional = true},
        {"LESSON", .may_wrap = true},
    };
    struct listing listing = {
        .command = command,
        .grid = {.columns = columns, .column_count = COUNT_OF(columns), .most_lines = 3},
        .shared = shared_endings(command),
    };
    command_visit(command, "sql/commands/list_lessons.sql", add_cells, &listing);
    for (const struct json *remedy = json_items(remedies); remedy; remedy = remedy->next) {
        add_stale_remedy(&listing.grid, remedy);
    }
    if (listing.count || json_count(remedies)) {
        grid_show(&listing.grid, &command->screen);
    }
    if (command_is_ok(command) && !total && !json_count(remedies)) {
        command_note(command, "No lessons found.");
    } else if (command_is_ok(command) && listing.count < total) {
        command_note(command, "%d of %d lesson%s; --all lists the rest.", listing.count, total,
                     plural(total));
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    command_take_count(&command, "limit", "limit");
    command_take_flag(&command, "all");
    command_take_tags(&command);
    command_take_text(&command, "pattern", NULL);
    command_take_text(&command, "outcome", NULL);
    command_take_flag(&command, "superseded");
    command_take_flag(&command, "stale");
    command_take_flag(&command, "user");
    command_run(&command, ACCESS_READ, "sql/commands/list.sql");
    const struct json *chosen = command_json(&command, "result");
    int total = count_of(chosen, "total");
    variables_set_text(&command.variables, "ids",
                       chosen ? json_member(chosen, "ids")->source : span_of("[]"));
    (command_wants_json(&command) ? print_json : print_table)(&command, total,
                                                              json_member(chosen, "remedies"));
    return command_finish(&command);
}

const struct command list_command = {
    .name = "list",
    .summary = "List the stored lessons, newest first",
    .details = "The ID column is the end of each id. Other commands take it, or any other part\n"
               "that only one id has.",
    .options = {{"limit", "N", "Most lessons to print (default 20)"},
                {"all", NULL, "Print every lesson"},
                {"tags", LIST_VALUE, "Only lessons that have all of these tags"},
                {"pattern", "SLUG", "Only lessons written for this pattern"},
                {"outcome", OUTCOMES, "Only lessons that ended so"},
                {"superseded", NULL, "Include lessons that are replaced or retired"},
                {"stale", NULL, "Only lessons and remedies that name a path which is gone"},
                {"user", NULL, "Only your personal lessons"},
                JSON_OPTION},
    .run = run,
};
