/* The lessons that a run brings up, and the invitation to write one. */
#include "base/json.h"
#include "incidents/notes.h"
#include "incidents/plan.h"
#include "incidents/same_error.h"
#include "recall/by_error.h"

/* In bytes. Remedies follow where they fit, and the notes stay under 1,500 in all. */
enum { MOST_LESSONS = 3, ROOM_FOR_LESSONS = 1170 };
enum { ROOM_FOR_ERROR = 60, ROOM_FOR_FIXED_ERROR = 80 };

/* A lesson that fits several errors is shown once for them all, however they are fixed. */
static bool was_shown(struct plan *plan, const struct incident *incident, const char *lesson) {
    static const char sql[] =
        "SELECT max(run_id) FROM showings s CROSS JOIN incidents i ON i.id = incident_id"
        " WHERE conversation IS ?1 AND s.lesson_id = ?2 AND runs_after NOTNULL AND checkout IS ?3";
    struct lookup *lookup = plan->lookup;
    const char *checkout = lookup->search.session->checkout;
    return lookup_number(lookup, LOOKUP(lookup, sql, plan->conversation, lesson, checkout)) >=
           incident->first_run;
}

/* An incident does not vote on a lesson that was written during it, or that another incident of the
 * same time votes on. */
static bool may_vote(struct plan *plan, const struct incident *incident, const char *lesson) {
    static const char sql[] =
        "SELECT NOT EXISTS (SELECT 1 FROM incidents i, reflections r WHERE i.id = ?1 AND r.id = ?3"
        "  AND julianday(created_at) >= julianday(opened_at))"
        " AND NOT EXISTS (SELECT 1 FROM incidents WHERE last_run >= ?2 AND trial_of = ?3"
        "  AND checkout IS ?4 AND (closed_at ISNULL OR last_run > ?2))";
    struct lookup *lookup = plan->lookup;
    sqlite3_stmt *row = LOOKUP(lookup, sql, NULL, NULL, lesson, lookup->search.session->checkout);
    if (row) {
        sqlite3_bind_int64(row, 1, incident->id);
        sqlite3_bind_int64(row, 2, incident->first_run);
    }
    return lookup_number(lookup, row);
}

static void add_lesson(struct buffer *out, const struct known_lesson *match, size_t room) {
    size_t start = out->size;
    buffer_printf(out, "A lesson recorded for %s error, ",
                  match->is_same_error ? "this" : "a similar");
    note_add_quotation(out, '"', match->error->message, ROOM_FOR_ERROR);
    buffer_printf(out, " (id %s, confidence %.2f): ", id_ending(match->lesson->id),
                  match->lesson->confidence);
    size_t used = out->size - start + span_of(match->lesson->caveat).size;
    note_add_text(out, match->lesson->fields[FIELD_LESSON],
                  room > used + ROOM_FOR_ERROR ? room - used : ROOM_FOR_ERROR);
    buffer_add(out, span_of(match->lesson->caveat));
    buffer_add_char(out, '\n');
}

void plan_show_lessons(struct plan *plan) {
    const struct run *run = plan->run;
    struct lookup *lookup = plan->lookup;
    struct signals signals = {0};
    const struct incident *incidents[MOST_CAUSES];
    for (size_t i = 0; i < run->error_count && plan->audience != AUDIENCE_NOBODY; i++) {
        const struct run_error *error = &run->errors[i];
        const struct incident *incident =
            &plan->incidents[(error->same_as ? error->same_as : error) - run->errors];
        if (incident->id) {
            incidents[signals.cause_count] = incident;
            signals.causes[signals.cause_count++] =
                error_is_partial(&error->diagnostic) ? &incident->error : &error->diagnostic;
        }
    }
    struct known_lessons known = {0};
    if (signals.cause_count) {
        lookup->code = recall_by_error(&lookup->search, &signals, &(struct candidate_filter){0},
                                       plan->time, MOST_LESSONS, &known);
    }
    for (size_t i = 0; i < known.count && lookup->code == SQLITE_OK; i++) {
        const struct known_lesson *match = &known.items[i];
        const struct incident *incident = incidents[match->error_position];
        bool is_new = !was_shown(plan, incident, match->lesson->id);
        plan->is_answered = true;
        if (is_new) {
            json_add_comma(&plan->shown);
            buffer_add_char(&plan->shown, '{');
            json_add_number(&plan->shown, "incident", incident->id);
            json_add_member(&plan->shown, "lesson", match->lesson->id);
            json_add_member(&plan->shown, "matched_by", known_lesson_reason(match));
            json_add_number(&plan->shown, "may_vote", may_vote(plan, incident, match->lesson->id));
            buffer_add_char(&plan->shown, '}');
        }
        if (is_new || plan->audience == AUDIENCE_PERSON) {
            add_lesson(&plan->notes, match, ROOM_FOR_LESSONS / known.count);
        }
    }
}

/* Of the errors now fixed that took several runs or had come back, the hardest that has no lesson.
 * An error is asked about once, and so are errors that would be quoted alike. Where its message
 * states no cause, its test is named instead. */
void plan_invite_lesson(struct plan *plan) {
    static const char sql[] =
        "SELECT id, iif(is_vague, test, message), run_count, is_vague FROM incidents i"
        " WHERE id IN (SELECT value FROM json_each(?1 || ']'))"
        " AND lesson_id ISNULL AND NOT is_name_only AND (test NOTNULL OR NOT is_vague)"
        " AND (is_vague OR message NOT LIKE '%:' AND NOT EXISTS (SELECT 1 FROM incidents"
        "  WHERE invited_at NOTNULL AND substr(message, 1, 60) = substr(i.message, 1, 60)"
        "  AND project IS i.project))"
        " AND NOT EXISTS (SELECT 1 FROM lesson_errors WHERE fingerprint = i.fingerprint)"
        " AND NOT EXISTS (SELECT 1 FROM remedy_log WHERE error_fingerprint = i.fingerprint)"
        " AND (SELECT (i.run_count > 1 OR count(*) > 1) AND count(invited_at) = 0 FROM incidents"
        "  WHERE fingerprint = i.fingerprint AND project IS i.project)"
        " ORDER BY run_count DESC, id LIMIT 1";
    bool has_listener = plan->audience == AUDIENCE_AGENT || plan->audience == AUDIENCE_PERSON;
    if (!has_listener || plan->has_learned || span_is(buffer_span(&plan->gone), "[")) {
        return;
    }
    struct buffer *out = &plan->notes;
    sqlite3_stmt *row = LOOKUP(plan->lookup, sql, buffer_text(&plan->gone));
    while (lookup_next(plan->lookup, row)) {
        int runs = sqlite3_column_int(row, 2);
        plan->invited = sqlite3_column_int64(row, 0);
        buffer_add_text(out, sqlite3_column_int(row, 3) ? "The test " : "The error ");
        note_add_quotation(out, '"', lookup_text(plan->lookup, row, 1), ROOM_FOR_FIXED_ERROR);
        if (runs > 1) {
            buffer_printf(out, " is fixed after %d failed runs.", runs);
        } else {
            buffer_add_text(out, " is fixed after coming back.");
        }
        buffer_printf(out, " To keep the lesson, call reflect_on_output with incident %lld.\n",
                      (long long)plan->invited);
    }
}
