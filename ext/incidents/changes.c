#include "incidents/changes.h"

#include "incidents/sighting.h"
#include "lessons/signals.h"

#include <stdlib.h>

const char *stored_text(const struct search *search, const char *text, int *code) {
    if (!text || !*text || *code != SQLITE_OK) {
        return text;
    }
    struct buffer clean = {0};
    *code = sanitize(span_of(text), &clean, search->error);
    return arena_take(search->arena, &clean).data;
}

static const char *column_text(sqlite3_stmt *row, int column) {
    const char *text = statement_text(row, column).data;
    return text ? text : "";
}

/* Sightings are stored redacted, so steps are compared that way too. Cutting a line into words can
 * hide what marks a secret, and dropping its quotes can reveal one, so both forms are redacted. */
static int redact_steps(const struct search *search, struct run *run) {
    int code = SQLITE_OK;
    run->command = stored_text(search, run->command, &code);
    run->directory = stored_text(search, run->directory, &code);
    run_read_line(search->arena, stored_text(search, search->session->checkout, &code), run);
    struct command_line *line = &run->line;
    for (struct step *step = line->steps; step < line->steps + line->count; step++) {
        step->tool = stored_text(search, step->tool, &code);
        step->selection = stored_text(search, step->selection, &code);
        step->directory = stored_text(search, step->directory, &code);
    }
    return code;
}

static int find_gone(const struct search *search, struct run *run, const char *time,
                     struct buffer *gone) {
    static const char sql[] =
        "SELECT id, fingerprint, s.tool, selection, directory, evaluator, code, s.file, s.test,"
        " i.test NOTNULL, stage, message = i.test || ' failed'"
        " FROM sightings s CROSS JOIN incidents i ON id = incident_id"
        " WHERE s.checkout = coalesce(?1, '') AND closed_at ISNULL"
        " AND (?3 ISNULL OR s.tool = ?3) AND (?2 ISNULL OR last_seen <= ?2) ORDER BY incident_id";
    const char *checkout = search->session->checkout;
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text(row, 1, checkout, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 2, time, -1, SQLITE_STATIC);
    /* Most commands are one unknown program, which can close only its own incidents. */
    if (run->line.count == 1 && !run->line.steps[0].known) {
        sqlite3_bind_text(row, 3, run->line.steps[0].tool, -1, SQLITE_STATIC);
    } else {
        sqlite3_bind_null(row, 3);
    }
    long long last_gone = 0;
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        long long id = sqlite3_column_int64(row, 0);
        struct sighting sighting = {
            column_text(row, 2),
            column_text(row, 3),
            column_text(row, 4),
            column_text(row, 5),
            column_text(row, 6),
            column_text(row, 7),
            column_text(row, 8),
            sqlite3_column_int(row, 9),
            (enum stage)sqlite3_column_int(row, 10),
            sqlite3_column_int(row, 11),
        };
        struct arena scratch = {0};
        if (id != last_gone && !run_find_error(run, column_text(row, 1)) &&
            run_shows_gone(&scratch, checkout, run, &sighting)) {
            json_add_comma(gone);
            buffer_printf(gone, "%lld", id);
            last_gone = id;
        }
        gone->failed |= scratch.failed;
        arena_free(&scratch);
    }
    return statement_finish(row, code, search->error);
}

int incidents_find_gone(const struct search *search, struct run *run, const char *time,
                        struct span *gone) {
    struct buffer ids = {0};
    buffer_add_char(&ids, '[');
    int code = redact_steps(search, run);
    code = code == SQLITE_OK ? find_gone(search, run, time, &ids) : code;
    buffer_add_char(&ids, ']');
    *gone = arena_take(search->arena, &ids);
    return code;
}

static int by_position(const void *left, const void *right) {
    const struct run_error *a = left;
    const struct run_error *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

static int find_open_incident(const struct search *search, const char *fingerprint, int64_t *id) {
    static const char sql[] = "SELECT max(id) FROM incidents INDEXED BY incidents_by_fingerprint"
                              " WHERE fingerprint = ?1 AND closed_at ISNULL AND checkout IS ?2";
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_text(row, 1, fingerprint, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 2, search->session->checkout, -1, SQLITE_STATIC);
    code = sqlite3_step(row);
    *id = sqlite3_column_int64(row, 0);
    return statement_finish(row, code, search->error);
}

static void add_number(struct buffer *out, const char *key, long long number) {
    if (number) {
        json_add_key(out, key);
        buffer_printf(out, "%lld", number);
    }
}

static int add_seen(const struct search *search, const struct run_error *error,
                    const struct signal_error *named, struct buffer *out) {
    int64_t id = 0;
    int code = find_open_incident(search, named->fingerprint, &id);
    const char *const members[][2] = {
        {"fingerprint", named->fingerprint},
        {"pattern_id", named->pattern.id},
        {"category", named->pattern.id ? named->pattern.category : NULL},
        {"description", named->pattern.id ? named->pattern.description : NULL},
        {"evaluator", named->evaluator},
        {"file", named->file},
        {"code", named->code},
        {"test", named->test},
        {"message", named->message},
        {"tool", error->step->tool},
        {"selection", error->step->selection},
        {"directory", error->step->directory},
        {"only_file", error->file ? named->file : NULL},
        {"only_test", error->test ? named->test : NULL},
    };
    json_add_comma(out);
    buffer_add_char(out, '{');
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        json_add_member(out, members[i][0], members[i][1]);
    }
    add_number(out, "id", id);
    add_number(out, "line", named->line);
    add_number(out, "stage", named->stage);
    buffer_add_char(out, '}');
    return code;
}

/* The run's first own errors, as many as a lesson can be about, in the order of the log. */
static struct run_error *first_errors(struct arena *arena, const struct run *run, size_t *count) {
    struct run_error *errors = arena_alloc(arena, (run->error_count + 1) * sizeof *errors);
    *count = 0;
    for (size_t i = 0; errors && i < run->error_count; i++) {
        if (run->errors[i].step) {
            errors[(*count)++] = run->errors[i];
        }
    }
    if (*count) {
        qsort(errors, *count, sizeof *errors, by_position);
    }
    *count = *count < MOST_CAUSES ? *count : MOST_CAUSES;
    return errors;
}

static struct span signal_of(struct arena *arena, const struct run_error *errors, size_t count) {
    struct buffer signal = {0};
    buffer_add_text(&signal, "{\"evaluator\":\"auto\",\"passed\":false,\"errors\":[");
    for (size_t i = 0; i < count; i++) {
        json_add_comma(&signal);
        buffer_add(&signal, errors[i].first->source);
    }
    buffer_add_text(&signal, "]}");
    return arena_take(arena, &signal);
}

int incidents_plan(const struct search *search, struct run *run, const char *time,
                   struct incident_changes *changes) {
    *changes = (struct incident_changes){0};
    int code = incidents_find_gone(search, run, time, &changes->gone);
    size_t count = 0;
    const struct run_error *errors = first_errors(search->arena, run, &count);
    struct signals signals = {0};
    if (code == SQLITE_OK && count) {
        changes->signals = signal_of(search->arena, errors, count);
        code =
            signals_read(search->session, search->arena, changes->signals, &signals, search->error);
    }
    struct buffer seen = {0};
    buffer_add_char(&seen, '[');
    for (size_t i = 0; signals.count && i < count && code == SQLITE_OK; i++) {
        code = add_seen(search, &errors[i], &signals.items[0].errors[i], &seen);
    }
    buffer_add_char(&seen, ']');
    changes->seen = arena_take(search->arena, &seen);
    return code;
}
