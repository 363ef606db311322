/* Follows a conversation's mistakes from run to run, and learns a remedy when the same job passes.
 * It fills three lists of the plan:
 *
 *   mistakes       what to note in the history of the table of that name
 *   open_mistakes  all that are still watched
 *   remedies       each that was shown, has worked or has failed */
#include "remedies/attempt.h"
#include "remedies/culprit.h"
#include "remedies/remedy.h"

/* How many commands after a failure may still recover from it. */
enum { WINDOW = 10, WINDOW_OF_VIEWER = 3, MOST_OPEN = 8 };

static void note_history(struct plan *plan, const struct mistake *mistake, bool has_recovered) {
    struct buffer *out = &plan->mistakes;
    json_add_comma(out);
    buffer_add_char(out, '{');
    json_add_member(out, "key", mistake->key);
    json_add_member(out, "error", mistake->error);
    json_add_number(out, "is_answered", !has_recovered && plan->is_answered);
    json_add_position(out, "recovered_after", has_recovered ? mistake->commands : 0);
    buffer_add_char(out, '}');
    plan->must_be_kept = true;
}

static void note_remedy(struct plan *plan, const struct mistake *mistake,
                        const struct candidate_remedy *remedy, bool has_worked) {
    static const char sql[] =
        "SELECT EXISTS (SELECT 1 FROM forgotten WHERE id = ?1),"
        " EXISTS (SELECT 1 FROM remedy_log WHERE id = ?1), EXISTS (SELECT 1 FROM remedy_uses"
        " WHERE (conversation, remedy_id, outcome) = (?2, ?1, 'worked'))";
    struct lookup *lookup = plan->lookup;
    if (!remedy->id || !lookup->search.session->config.learns_remedies) {
        return;
    }
    bool is_wanted = false;
    bool is_credited = false;
    for (sqlite3_stmt *row = LOOKUP(lookup, sql, remedy->id, plan->learner);
         lookup_next(lookup, row);) {
        is_wanted = !sqlite3_column_int(row, 0) && (has_worked || sqlite3_column_int(row, 1));
        is_credited = sqlite3_column_int(row, 2);
    }
    if (!is_wanted) {
        return;
    }
    struct buffer *out = &plan->remedies;
    json_add_comma(out);
    buffer_add_char(out, '{');
    json_add_member(out, "id", remedy->id);
    json_add_member(out, "outcome", has_worked ? "worked" : "failed");
    json_add_number(out, "worked", has_worked && !is_credited);
    json_add_number(out, "failed", !has_worked);
    json_add_member(out, "project", remedy_project(lookup->search.session));
    json_add_member(out, "key", mistake->key);
    json_add_member(out, "error", mistake->error);
    json_add_member(out, "fingerprint", mistake->fingerprint);
    json_add_member(out, "command", stored_text(lookup, remedy->command));
    json_add_member(out, "fix", stored_text(lookup, remedy->fix));
    json_add_number(out, "is_general", remedy->is_general);
    buffer_add_char(out, '}');
    plan->has_learned |= has_worked;
}

static bool part_passed(const struct run *run, const struct part *part) {
    for (size_t i = 0; i < run->line.count; i++) {
        if (run->line.steps[i].part == part) {
            return run_step_passed(run, &run->line.steps[i]);
        }
    }
    return run->ending.has_exit_code && !run->ending.exit_code && !run->error_count;
}

static bool shows_error(const struct plan *plan, const char *key) {
    for (size_t i = 0; i < plan->run->error_count; i++) {
        if (strcmp(remedy_key(plan_arena(plan), &plan->run->errors[i].diagnostic), key) == 0) {
            return true;
        }
    }
    return false;
}

/* The job has passed, so whatever its last failure showed is gone. */
static void close_incidents(struct plan *plan, const struct mistake *mistake) {
    if (!plan->incidents) {
        plan_read_incidents(plan);
    }
    bool needs_tests = mistake->is_of_test && plan->run->report.ran_no_test;
    for (size_t i = 0; i < plan->absent_count && !needs_tests; i++) {
        struct absent_incident *absent = &plan->absent[i];
        absent->is_gone |=
            absent->last_run == mistake->run && strcmp(absent->tool, mistake->tool) == 0;
    }
}

static bool was_closed(const struct plan *plan, const struct mistake *mistake) {
    bool is_closed = false;
    for (size_t i = 0; i < plan->absent_count; i++) {
        is_closed |= plan->absent[i].is_gone && plan->absent[i].id == mistake->incident;
    }
    return is_closed;
}

/* Whether a run that failed without the error came past it. Another command that cannot start has
 * not, and a filtered log may only hide the error. */
static bool got_further(const struct run *run, const struct mistake *mistake,
                        const struct attempt *attempt) {
    if (!run->error_count) {
        return false;
    }
    const struct run_error *error = run_first_cause(run) ? run_first_cause(run) : run->errors;
    bool cannot_start = error->diagnostic.is_misuse || error_is_missing(&error->diagnostic);
    return !(attempt->change.hash && cannot_start) &&
           (mistake->is_misuse || mistake->is_missing || error->step->filter == FILTER_NONE);
}

/* Returns whether the mistake is still open. */
static bool follow(struct plan *plan, const struct part *culprit, struct mistake *mistake) {
    const struct run *run = plan->run;
    struct attempt attempt;
    if (!attempt_read(plan, culprit, mistake, &attempt)) {
        return false;
    }
    bool is_viewer = attempt.failed.role != ROLE_RUNS;
    /* Once the job is past the error, mending the code may take any number of commands. */
    mistake->commands += !*mistake->pending_id && (run->line.count || is_viewer || attempt.part);
    if (!attempt.part && was_closed(plan, mistake) && !run->error_count && !mistake->is_misuse) {
        /* A wider run has passed. What it changed says nothing, but the steps before it do. */
        attempt.tried = attempt.failed;
        attempt.change = (struct change){0};
    } else if (!attempt.part) {
        return mistake->commands < (is_viewer ? WINDOW_OF_VIEWER : WINDOW);
    }
    struct candidate_remedy remedy = attempt_remedy(plan, mistake, &attempt);

    if (shows_error(plan, mistake->key)) {
        note_remedy(plan, mistake, &remedy, false);
        return true;
    }
    /* The command as it first was does not confirm that another form of it works. */
    if (*mistake->pending_id && (attempt.change.hash || !mistake->is_pending_change)) {
        remedy = (struct candidate_remedy){mistake->pending_id, mistake->pending_failed,
                                           mistake->pending_fix, mistake->is_pending_general,
                                           mistake->is_pending_change};
    }
    if (attempt.part &&
        (!part_passed(run, attempt.part) || (mistake->is_of_test && run->report.ran_no_test))) {
        bool is_past = got_further(run, mistake, &attempt);
        if (is_past && !remedy.id && (mistake->is_misuse || mistake->is_missing)) {
            /* What makes the job pass later is not this error's remedy. */
            note_history(plan, mistake, true);
            return false;
        }
        if (is_past && remedy.id) {
            mistake->is_pending_change = remedy.is_change;
            mistake->pending_id = remedy.id;
            mistake->pending_failed = remedy.command;
            mistake->pending_fix = remedy.fix;
            mistake->is_pending_general = remedy.is_general;
        }
        return mistake->commands < WINDOW;
    }
    note_remedy(plan, mistake, &remedy, true);
    note_history(plan, mistake, true);
    if (attempt.part && attempt.change.hash) {
        close_incidents(plan, mistake);
    }
    return false;
}

void plan_follow_mistakes(struct plan *plan) {
    static const char sql[] =
        "SELECT facts, is_edited FROM open_mistakes WHERE conversation = ?1 AND checkout IS ?2"
        " AND seen_at <= ?3 AND seen_at > strftime('%Y-%m-%dT%H:%M:%fZ', ?3, '-1 hour')"
        " ORDER BY facts ->> 'run' DESC LIMIT 8";
    const struct run *run = plan->run;
    struct lookup *lookup = plan->lookup;
    const struct run_error *cause = run_first_cause(run);
    const struct part *culprit = cause ? run_culprit(run, cause) : NULL;
    struct mistake fresh;
    bool has_fresh = cause && mistake_open(plan, cause, culprit, &fresh);
    size_t kept = has_fresh;
    sqlite3_stmt *row =
        LOOKUP(lookup, sql, plan->learner, lookup->search.session->checkout, plan->time);
    while (lookup_next(lookup, row)) {
        struct json *facts = NULL;
        lookup->code = json_parse(plan_arena(plan), span_of(lookup_text(lookup, row, 0)), &facts,
                                  lookup->search.error);
        struct mistake mistake = mistake_from(facts);
        mistake.is_edited |= sqlite3_column_int(row, 1);
        struct mistake before = mistake;
        bool is_open = follow(plan, culprit, &mistake);
        plan->changes_mistakes |= !is_open || mistake.commands != before.commands ||
                                  mistake.is_edited != before.is_edited;
        plan->must_be_kept |=
            mistake.steps != before.steps || mistake.is_edited != before.is_edited;
        if (has_fresh && strcmp(mistake.key, fresh.key) == 0) {
            fresh.commands = mistake.commands;
        } else if (is_open && kept++ < MOST_OPEN) {
            mistake_keep_open(plan, &mistake);
        }
    }
    if (has_fresh) {
        note_history(plan, &fresh, false);
        mistake_keep_open(plan, &fresh);
    }
}
