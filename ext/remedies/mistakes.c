/* Follows a conversation's mistakes from run to run, and learns a remedy when the same job passes.
 * It fills three lists of the plan:
 *
 *   mistakes       what to note in the history of the table of that name
 *   open_mistakes  all that are still watched
 *   remedies       each that was shown, has worked or has failed */
#include "base/json.h"
#include "incidents/notes.h"
#include "incidents/plan.h"
#include "remedies/culprit.h"
#include "remedies/mistake.h"
#include "remedies/remedy.h"

#include <stddef.h>

/* How many commands after a failure may still recover from it. */
enum { WINDOW = 10, WINDOW_OF_VIEWER = 3, MOST_OPEN = 8, MOST_PARTS = 32 };
enum { LONGEST_ERROR = 200, LONGEST_LINE = 120, LONGEST_FIX = 240 };

#define FIELD(name)                                                                                \
    { #name, offsetof(struct mistake, name) }
static const struct member {
    const char *name;
    size_t offset;
} text_fields[] = {FIELD(key),
                   FIELD(error),
                   FIELD(file),
                   FIELD(command),
                   FIELD(directory),
                   FIELD(line),
                   FIELD(text_hash),
                   FIELD(done),
                   FIELD(steps),
                   FIELD(category),
                   FIELD(pending_id),
                   FIELD(pending_fix),
                   FIELD(pending_failed),
                   FIELD(tool),
                   FIELD(fingerprint),
                   FIELD(entry)},
  number_fields[] = {FIELD(run),
                     FIELD(incident),
                     FIELD(commands),
                     FIELD(is_misuse),
                     FIELD(is_missing),
                     FIELD(is_about_code),
                     FIELD(is_of_test),
                     FIELD(is_edited),
                     FIELD(is_about_pattern),
                     FIELD(is_pending_general)};

/* What a run did about one mistake. */
struct attempt {
    struct job failed;
    struct job tried;
    const struct part *part; /* NULL when the line does not do the job */
    struct change change;
    const char *entry; /* the line's last "cd FOLDER && " before the job, or "" */
};

/* `id` is NULL when nothing but a retry or an edit is left to explain the difference. */
struct candidate_remedy {
    const char *id;
    const char *command;
    const char *fix;
    bool is_general; /* so one sighting is worth a briefing */
};

static struct arena *arena_of(const struct plan *plan) {
    return plan->lookup->search.arena;
}

static struct mistake mistake_from(const struct json *object) {
    struct mistake mistake = {0};
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        const char *text = json_text(json_member(object, text_fields[i].name));
        *(const char **)((char *)&mistake + text_fields[i].offset) = text ? text : "";
    }
    for (size_t i = 0; i < COUNT_OF(number_fields); i++) {
        *(int *)((char *)&mistake + number_fields[i].offset) =
            json_int(json_member(object, number_fields[i].name), 0);
    }
    return mistake;
}

static void keep_open(struct plan *plan, const struct mistake *mistake) {
    struct buffer *out = &plan->open_mistakes;
    json_add_comma(out);
    buffer_add_char(out, '{');
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        const char *text = *(const char *const *)((const char *)mistake + text_fields[i].offset);
        json_add_member(out, text_fields[i].name, stored_text(plan->lookup, text));
    }
    for (size_t i = 0; i < COUNT_OF(number_fields); i++) {
        json_add_number(out, number_fields[i].name,
                        *(const int *)((const char *)mistake + number_fields[i].offset));
    }
    buffer_add_char(out, '}');
}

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

static const char *hex_of(struct arena *arena, uint64_t hash) {
    const char *text = arena_printf(arena, "%016llx", (unsigned long long)hash);
    return text ? text : "";
}

/* A version 8 UUID made of the error and the change, so that every store names it alike. */
static const char *remedy_id(const struct plan *plan, const char *key, uint64_t change) {
    struct arena *arena = arena_of(plan);
    struct buffer text = {0};
    const char *project = remedy_project(plan->lookup->search.session);
    buffer_printf(&text, "%s%s%s", project ? project : "", hex_of(arena, change), key);
    const char *end = hex_of(arena, span_hash(arena_take(arena, &text)));
    if (arena->failed || strlen(key) != FINGERPRINT_SIZE - 1) {
        return NULL;
    }
    buffer_printf(&text, "%.8s-%.4s-8%.3s-8%.3s-%.12s", key, key + 8, key + 12, end, end + 4);
    return arena_take(arena, &text).data;
}

static bool is_quoting(char c) {
    return c == '\'' || c == '"' || c == '\\';
}

/* Whether the second line is the first with other quotes. */
static bool differs_by_quotes(const char *a, const char *b) {
    bool differs = strcmp(a, b) != 0;
    while (*a || *b) {
        if (is_quoting(*a)) {
            a++;
        } else if (is_quoting(*b)) {
            b++;
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return differs;
}

static const char *entry_of(struct arena *arena, const struct job *cd) {
    const char *entry = arena_printf(arena, "%s && ", job_text(arena, "", cd));
    return entry ? entry : "";
}

static void add_job(struct buffer *out, const struct job *job, const struct job *other,
                    bool names_folder) {
    if (names_folder && *job->directory) {
        buffer_printf(out, "cd %s && ", job->directory);
    }
    job_add_text(out, job, other);
}

/* Whether the network or a server failed, which the same command may get past a moment later. */
static bool may_pass_by_itself(const struct mistake *mistake) {
    struct span error = span_of(mistake->error);
    return has_listed_token(error, "etimedout econnreset enotfound temporary temporarily gateway "
                                   "unreachable refused econnrefused") ||
           span_has(error, "timed out") || span_has(error, "resolve host") ||
           span_has(error, "rate limit") || span_has(error, "reset by peer");
}

static bool is_of_surroundings(const struct mistake *mistake) {
    return list_has("import dependency environment configuration", ' ', span_of(mistake->category));
}

/* Whether the error says little to someone who is doing other work. */
static bool is_of_one_task(const struct mistake *mistake, const struct job *failed) {
    return (mistake->is_of_test && !is_of_surroundings(mistake)) ||
           (job_handles_files(failed) && !mistake->is_misuse);
}

static struct candidate_remedy remedy_in(const struct plan *plan, const struct mistake *mistake,
                                         const struct attempt *attempt) {
    struct arena *arena = arena_of(plan);
    struct job shown = attempt->failed;
    const struct job *failed = &shown;
    const struct job *tried = &attempt->tried;
    struct change change = attempt->change;
    if (*mistake->line && differs_by_quotes(mistake->line, plan->run->command) &&
        !mistake->is_edited) {
        return (struct candidate_remedy){remedy_id(plan, mistake->key, span_hash(span_of("'"))),
                                         mistake->line, plan->run->command, true};
    }
    if (*mistake->entry && strcmp(mistake->entry, attempt->entry) != 0 && !change.hash) {
        return (struct candidate_remedy){
            remedy_id(plan, mistake->key, span_hash(span_of(attempt->entry))),
            job_text(arena, mistake->entry, failed), job_text(arena, attempt->entry, tried), false};
    }
    bool has_other_text = strcmp(hex_of(arena, tried->text_hash), mistake->text_hash) != 0 &&
                          !span_is(program_of(tried->words[tried->program]), "git");
    bool is_edited = mistake->is_edited || has_other_text;
    if (change.is_only_options && !change.is_blamed && may_pass_by_itself(mistake)) {
        change.hash = 0;
    }
    struct buffer text = {0};
    struct steps steps = change.is_blamed
                             ? (struct steps){0}
                             : steps_add_text(&text, mistake, is_edited || change.hash);
    bool finds_missing = change.has_new_setting && mistake->is_missing && !mistake->is_about_code;
    if (!steps.hash && is_edited && !change.is_blamed && !finds_missing) {
        change.hash = 0;
    }
    if (change.is_blamed && failed->role == ROLE_SHOWS && *tried->words[tried->count - 1] == '-') {
        job_drop_files(&shown, NULL); /* the second read a pipe, which is not what helped */
    }
    bool has_moved =
        change.hash && !change.is_blamed && strcmp(failed->directory, tried->directory) != 0;
    add_job(&text, change.hash ? tried : failed, change.hash ? failed : tried, has_moved);
    struct span fix = arena_take(arena, &text);
    add_job(&text, failed, tried, has_moved);
    struct span command = arena_take(arena, &text);
    bool is_worth_keeping =
        (steps.hash || change.hash) && fix.size <= LONGEST_FIX && !span_same(fix, command);
    return (struct candidate_remedy){
        is_worth_keeping ? remedy_id(plan, mistake->key, steps.hash + change.hash) : NULL,
        command.data, fix.data,
        !change.is_particular && !steps.is_particular && !is_of_one_task(mistake, failed)};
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

/* Looks for the job in the run's line, and notes what comes before it as steps. */
static bool read_attempt(const struct plan *plan, struct mistake *mistake,
                         struct attempt *attempt) {
    const struct run *run = plan->run;
    struct arena *arena = arena_of(plan);
    if (!job_read(arena, run->checkout, mistake->command, mistake->directory, &attempt->failed)) {
        return false;
    }
    bool has_failed = run->error_count || !run->ending.has_exit_code || run->ending.exit_code;
    const struct part *culprit =
        run_first_cause(run) ? run_culprit(run, run_first_cause(run)) : NULL;
    bool has_succeeded = !has_failed || culprit; /* as all have that come before the culprit */
    attempt->part = NULL;
    attempt->entry = "";
    const char *feeder = NULL;
    size_t count = 0;
    for (const struct part *part = run->line.parts; part && count++ < MOST_PARTS;
         part = part->next) {
        struct job job;
        if (!job_of(arena, run->checkout, part, &job)) {
            continue;
        }
        job.feeder = feeder;
        feeder = part->command.joint == JOINT_PIPE && !feeder ? job_text(arena, "", &job) : NULL;
        if (part->role == ROLE_ENTERS) {
            attempt->entry = entry_of(arena, &job);
        }
        if (*mistake->entry) { /* the job never ran, in any folder */
            attempt->failed.directory = job.directory;
        }
        struct change change = change_between(arena, mistake, &attempt->failed, &job);
        has_succeeded &= part != culprit;
        if (change.is_same_job) {
            attempt->part = part;
            attempt->tried = job;
            attempt->change = change;
            break;
        }
        if (!*mistake->pending_id) {
            steps_note(arena, mistake, &attempt->failed, &job, has_succeeded);
        }
    }
    /* A line that the shell could not read was cut into the wrong commands. */
    if (!attempt->part && mistake->is_misuse && *mistake->line &&
        differs_by_quotes(mistake->line, run->command)) {
        attempt->part = run->line.parts;
        attempt->tried = attempt->failed;
        attempt->change = (struct change){.is_same_job = true, .is_blamed = true, .hash = 1};
    }
    return true;
}

static bool shows_error(const struct plan *plan, const char *key) {
    for (size_t i = 0; i < plan->run->error_count; i++) {
        if (strcmp(remedy_key(arena_of(plan), &plan->run->errors[i].diagnostic), key) == 0) {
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
static bool follow(struct plan *plan, struct mistake *mistake) {
    const struct run *run = plan->run;
    struct attempt attempt;
    if (!read_attempt(plan, mistake, &attempt)) {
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
    struct candidate_remedy remedy = remedy_in(plan, mistake, &attempt);

    if (shows_error(plan, mistake->key)) {
        note_remedy(plan, mistake, &remedy, false);
        return true;
    }
    if (*mistake->pending_id) {
        remedy = (struct candidate_remedy){mistake->pending_id, mistake->pending_failed,
                                           mistake->pending_fix, mistake->is_pending_general};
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

/* Drops the folders of "/usr/bin/python3: ..." and the packages of "app.db.LockError: ...". */
static struct span without_qualifier(const char *message) {
    struct span whole = span_of(message);
    size_t end = strcspn(message, ": ");
    size_t start = 0;
    for (size_t i = 0; message[end] == ':' && message[end + 1] == ' ' && i < end; i++) {
        bool ends_folder =
            *message == '/' && message[i] == '/' && span_ends(span_head(whole, i), "bin");
        bool ends_package = message[i] == '.' && ascii_is_upper(message[i + 1]);
        start = ends_folder || ends_package ? i + 1 : start;
    }
    return span_from(whole, start);
}

/* The message as one short line, without this machine's path to the checkout. */
static const char *error_line(const struct plan *plan, const char *message) {
    const char *checkout = plan->run->checkout;
    struct buffer text = {0};
    struct span rest = without_qualifier(message);
    for (size_t at = 0; checkout && checkout[0] && checkout[1] &&
                        (at = span_find(rest, checkout)) != SPAN_NOT_FOUND;) {
        buffer_add(&text, span_head(rest, at));
        rest = span_from(rest, at + strlen(checkout));
        buffer_add_text(&text, span_take(&rest, "/") ? "" : ".");
    }
    buffer_add(&text, rest);
    struct span whole = arena_take(arena_of(plan), &text);
    note_add_text(&text, whole, LONGEST_ERROR);
    return arena_take(arena_of(plan), &text).data;
}

static bool open_mistake(const struct plan *plan, const struct run_error *cause,
                         struct mistake *mistake) {
    const struct run *run = plan->run;
    struct arena *arena = arena_of(plan);
    const struct diagnostic *error = &cause->diagnostic;
    const struct incident *incident =
        &plan->incidents[(cause->same_as ? cause->same_as : cause) - run->errors];
    const struct part *culprit = run_culprit(run, cause);
    struct job job;
    struct buffer done = {0};
    size_t count = 0;
    for (const struct part *part = run->line.parts; part != culprit && count++ < MOST_PARTS;
         part = part->next) {
        if (part->role != ROLE_SHOWS && job_of(arena, run->checkout, part, &job)) {
            buffer_printf(&done, "%s\n", job_text(arena, "", &job));
        }
    }
    *mistake = mistake_from(NULL);
    mistake->done = arena_take(arena, &done).data;
    const struct part *blamed = run_blamed_part(run, error);
    if (blamed && blamed->role == ROLE_ENTERS &&
        has_listed_token(span_of(error->message), "directory") &&
        job_of(arena, run->checkout, blamed, &job)) {
        mistake->entry = entry_of(arena, &job);
    }
    if (!job_of(arena, run->checkout, culprit, &job) || job_cleans_up(&job)) {
        return false;
    }
    bool is_short =
        strlen(run->command) <= LONGEST_LINE && !strchr(run->command, '\n') && !job.text_hash;
    mistake->key = remedy_key(arena, error);
    mistake->error = error_line(plan, error->message);
    mistake->file = incident->error.file ? incident->error.file : "";
    mistake->category = error->pattern.id ? error->pattern.category : "";
    mistake->tool = cause->step->tool;
    mistake->command = job_text(arena, "", &job);
    mistake->directory = job.directory;
    mistake->line = is_short ? run->command : "";
    mistake->text_hash = hex_of(arena, job.text_hash);
    mistake->run = (int)plan->id;
    mistake->incident = (int)incident->id;
    mistake->is_misuse = error->is_misuse;
    mistake->fingerprint = error->fingerprint;
    mistake->is_missing = error_is_missing(error);
    mistake->is_about_pattern = error_is_about_pattern(error);
    mistake->is_of_test = error->test && error->stage == STAGE_TESTS;
    mistake->is_about_code =
        mistake->is_of_test || (error->file && !error->is_misuse && !is_of_surroundings(mistake));
    return true;
}

void plan_follow_mistakes(struct plan *plan) {
    static const char sql[] =
        "SELECT facts, is_edited FROM open_mistakes WHERE conversation = ?1 AND checkout IS ?2"
        " AND seen_at <= ?3 AND seen_at > strftime('%Y-%m-%dT%H:%M:%fZ', ?3, '-1 hour')"
        " ORDER BY facts ->> 'run' DESC LIMIT 8";
    const struct run *run = plan->run;
    struct lookup *lookup = plan->lookup;
    const struct run_error *cause = run_first_cause(run);
    struct mistake fresh;
    bool has_fresh = cause && open_mistake(plan, cause, &fresh);
    size_t kept = has_fresh;
    sqlite3_stmt *row =
        LOOKUP(lookup, sql, plan->learner, lookup->search.session->checkout, plan->time);
    while (lookup_next(lookup, row)) {
        struct json *facts = NULL;
        lookup->code = json_parse(arena_of(plan), span_of(lookup_text(lookup, row, 0)), &facts,
                                  lookup->search.error);
        struct mistake mistake = mistake_from(facts);
        mistake.is_edited |= sqlite3_column_int(row, 1);
        struct mistake before = mistake;
        bool is_open = follow(plan, &mistake);
        plan->changes_mistakes |= !is_open || mistake.commands != before.commands ||
                                  mistake.is_edited != before.is_edited;
        plan->must_be_kept |=
            mistake.steps != before.steps || mistake.is_edited != before.is_edited;
        if (has_fresh && strcmp(mistake.key, fresh.key) == 0) {
            fresh.commands = mistake.commands;
        } else if (is_open && kept++ < MOST_OPEN) {
            keep_open(plan, &mistake);
        }
    }
    if (has_fresh) {
        note_history(plan, &fresh, false);
        keep_open(plan, &fresh);
    }
}
