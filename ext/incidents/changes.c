/* Which incidents a run continues, opens and closes. */
#include "base/json.h"
#include "incidents/folders.h"
#include "incidents/plan.h"
#include "incidents/same_error.h"
#include "incidents/sighting.h"

enum open_column {
    OPEN_ID,
    OPEN_FIRST_RUN,
    OPEN_LAST_RUN,
    OPEN_IS_EARLIER,
    OPEN_TOOL,
    OPEN_SELECTION,
    OPEN_DIRECTORY,
    OPEN_ONLY_FILE,
    OPEN_ONLY_TEST,
    OPEN_FINGERPRINT,
    OPEN_PATTERN_ID,
    OPEN_EVALUATOR,
    OPEN_FILE,
    OPEN_LINE,
    OPEN_CODE,
    OPEN_TEST,
    OPEN_MESSAGE,
    OPEN_STAGE,
    OPEN_IS_NAME_ONLY,
    OPEN_IS_VAGUE,
};

static const char open_sql[] =
    "SELECT id, first_run, last_run, last_seen <= ?2, tool, selection, directory, s.file, s.test,"
    " fingerprint, pattern_id, evaluator, i.file, line, code, i.test, message, stage,"
    " is_name_only, is_vague FROM sightings s CROSS JOIN incidents i ON id = incident_id"
    " WHERE s.checkout = coalesce(?1, '') AND (?3 ISNULL OR tool = ?3) AND closed_at ISNULL"
    " ORDER BY incident_id DESC";

static const char *text_at(sqlite3_stmt *row, enum open_column column) {
    const char *text = statement_text(row, (int)column).data;
    return text ? text : "";
}

static struct incident incident_of(struct lookup *lookup, sqlite3_stmt *row) {
    struct incident incident = {
        .id = sqlite3_column_int64(row, OPEN_ID),
        .first_run = sqlite3_column_int64(row, OPEN_FIRST_RUN),
        .is_counted = true,
        .only_file = lookup_text(lookup, row, OPEN_ONLY_FILE),
        .only_test = lookup_text(lookup, row, OPEN_ONLY_TEST),
        .error = {.evaluator = lookup_text(lookup, row, OPEN_EVALUATOR),
                  .file = lookup_text(lookup, row, OPEN_FILE),
                  .line = sqlite3_column_int(row, OPEN_LINE),
                  .code = lookup_text(lookup, row, OPEN_CODE),
                  .test = lookup_text(lookup, row, OPEN_TEST),
                  .message = lookup_text(lookup, row, OPEN_MESSAGE),
                  .stage = (enum failure_stage)sqlite3_column_int(row, OPEN_STAGE),
                  .is_name_only = sqlite3_column_int(row, OPEN_IS_NAME_ONLY),
                  .is_vague = sqlite3_column_int(row, OPEN_IS_VAGUE),
                  .pattern = {.id = lookup_text(lookup, row, OPEN_PATTERN_ID)}},
    };
    sqlite3_snprintf(FINGERPRINT_SIZE, incident.error.fingerprint, "%s",
                     text_at(row, OPEN_FINGERPRINT));
    return incident;
}

static bool spans_tests(const struct incident *incident) {
    return incident->error.test && !incident->only_test;
}

/* A cut message tells less than the incident knows. A whole one replaces it, if it differs. */
static void take_error(struct plan *plan, const struct run_error *error,
                       struct incident *incident) {
    const struct diagnostic *seen = &error->diagnostic;
    if (incident->is_counted && error_is_partial(seen)) {
        return;
    }
    incident->only_file = error->spans_files ? NULL : seen->file;
    incident->only_test = error->spans_tests ? NULL : seen->test;
    if (strcmp(incident->error.fingerprint, seen->fingerprint) != 0) {
        incident->is_counted &= !incident->error.is_name_only;
        incident->error = *seen;
        if (seen->file) {
            incident->error.file =
                folder_place_file(plan->lookup->search.arena, plan->run->checkout,
                                  error->step->directory, seen->file);
        }
    }
}

/* Gives the incident to the first error that is a form of it and has none yet. */
static bool continues(struct plan *plan, const struct incident *open) {
    const struct run *run = plan->run;
    for (size_t i = 0; i < run->error_count; i++) {
        const struct run_error *error = &run->errors[i];
        const struct run_error *first = error->same_as ? error->same_as : error;
        struct incident *incident = &plan->incidents[first - run->errors];
        if (!incident->id && same_error(&open->error, spans_tests(open), &error->diagnostic)) {
            *incident = *open;
            take_error(plan, first, incident);
            return true;
        }
    }
    for (size_t i = 0; i < run->report.count; i++) {
        const struct diagnostic *error = &run->report.diagnostics[i];
        if (!error->is_warning && same_error(&open->error, spans_tests(open), error)) {
            return true;
        }
    }
    return false;
}

static bool shows_gone(struct plan *plan, sqlite3_stmt *row) {
    struct sighting sighting = {
        text_at(row, OPEN_TOOL),
        text_at(row, OPEN_SELECTION),
        text_at(row, OPEN_DIRECTORY),
        text_at(row, OPEN_EVALUATOR),
        text_at(row, OPEN_CODE),
        text_at(row, OPEN_ONLY_FILE),
        text_at(row, OPEN_ONLY_TEST),
        sqlite3_column_type(row, OPEN_TEST) != SQLITE_NULL,
        (enum failure_stage)sqlite3_column_int(row, OPEN_STAGE),
        sqlite3_column_int(row, OPEN_IS_NAME_ONLY),
    };
    return run_shows_gone(plan->lookup->search.arena, plan->run->checkout, plan->run, &sighting);
}

/* Notes an incident that the run lacks. False when the run shows it, or came before it. */
static bool add_absent(struct plan *plan, sqlite3_stmt *row) {
    if (plan->run->report.count) {
        struct incident open = incident_of(plan->lookup, row);
        if (lookup_result(plan->lookup) != SQLITE_OK || continues(plan, &open)) {
            return false;
        }
    }
    struct absent_incident *absent =
        arena_extend(plan->lookup->search.arena, plan->absent, plan->absent_count, sizeof *absent);
    if (!absent || !sqlite3_column_int(row, OPEN_IS_EARLIER)) {
        return false;
    }
    plan->absent = absent;
    absent[plan->absent_count++] = (struct absent_incident){
        sqlite3_column_int64(row, OPEN_ID), sqlite3_column_int64(row, OPEN_LAST_RUN),
        lookup_text(plan->lookup, row, OPEN_TOOL), false};
    return true;
}

/* Whether a partial error is one more test of an incident that another error has taken. */
static bool is_covered(const struct plan *plan, const struct diagnostic *error) {
    for (size_t i = 0; i < plan->run->error_count; i++) {
        const struct incident *incident = &plan->incidents[i];
        if (incident->id && same_error(&incident->error, spans_tests(incident), error)) {
            return true;
        }
    }
    return false;
}

void plan_read_incidents(struct plan *plan) {
    const struct run *run = plan->run;
    struct lookup *lookup = plan->lookup;
    plan->incidents =
        arena_alloc(lookup->search.arena, (run->error_count + 1) * sizeof *plan->incidents);
    /* Most commands are one unknown program, which can close only its own incidents. */
    bool is_unknown = !run->error_count && run->line.count == 1 && !run->line.steps[0].known;
    sqlite3_stmt *row = LOOKUP(lookup, open_sql, lookup->search.session->checkout, plan->time,
                               is_unknown ? run->line.steps[0].tool : NULL);
    bool is_absent = false;
    for (int64_t previous = 0; lookup_next(lookup, row);) {
        int64_t id = sqlite3_column_int64(row, OPEN_ID);
        is_absent = id == previous ? is_absent : add_absent(plan, row);
        previous = id;
        if (is_absent && !plan->absent[plan->absent_count - 1].is_gone) {
            plan->absent[plan->absent_count - 1].is_gone = shows_gone(plan, row);
        }
    }
    for (size_t i = 0; i < run->error_count && lookup_result(lookup) == SQLITE_OK; i++) {
        const struct run_error *error = &run->errors[i];
        bool opens = !plan->incidents[i].id && !error->same_as && !error->diagnostic.is_cut &&
                     !(error->diagnostic.is_name_only && is_covered(plan, &error->diagnostic));
        if (opens) {
            plan->incidents[i] =
                (struct incident){.id = plan->next_incident++, .first_run = plan->id};
            take_error(plan, error, &plan->incidents[i]);
        }
    }
}

void plan_match_incidents(struct plan *plan) {
    const struct run *run = plan->run;
    if (!run->is_interrupted && (run->line.count || run->error_count)) {
        plan_read_incidents(plan);
    }
}

static void add_seen(struct buffer *out, const struct incident *incident, const struct step *step) {
    const struct diagnostic *error = &incident->error;
    const char *const members[][2] = {
        {"fingerprint", error->fingerprint},
        {"pattern_id", error->pattern.id},
        {"category", incident->is_counted || !error->pattern.id ? NULL : error->pattern.category},
        {"description", error->pattern.id ? error->pattern.description : NULL},
        {"evaluator", error->evaluator},
        {"file", error->file},
        {"code", error->code},
        {"test", error->test},
        {"message", error->message},
        {"tool", step->tool},
        {"selection", step->selection},
        {"directory", step->directory},
        {"only_file", incident->only_file},
        {"only_test", incident->only_test},
    };
    json_add_comma(out);
    buffer_add_char(out, '{');
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        json_add_member(out, members[i][0], members[i][1]);
    }
    json_add_position(out, "line", error->line);
    json_add_number(out, "id", incident->id);
    json_add_number(out, "stage", error->stage);
    json_add_number(out, "is_name_only", error->is_name_only);
    json_add_number(out, "is_vague", !error_states_cause(error));
    buffer_add_char(out, '}');
}

void plan_change_incidents(struct plan *plan) {
    for (size_t i = 0; i < plan->run->error_count; i++) {
        if (plan->incidents[i].id) {
            add_seen(&plan->seen, &plan->incidents[i], plan->run->errors[i].step);
            plan->must_be_kept = true;
        }
    }
    for (size_t i = 0; i < plan->absent_count; i++) {
        if (plan->absent[i].is_gone) {
            json_add_comma(&plan->gone);
            buffer_printf(&plan->gone, "%lld", (long long)plan->absent[i].id);
            plan->must_be_kept = true;
        }
    }
}
