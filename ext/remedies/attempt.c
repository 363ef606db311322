#include "remedies/attempt.h"

#include "remedies/remedy.h"

enum { LONGEST_FIX = 240 };

/* A version 8 UUID made of the error and the change, so that every store names it alike. */
static const char *remedy_id(const struct plan *plan, const char *key, uint64_t change) {
    struct arena *arena = plan_arena(plan);
    struct buffer text = {0};
    const char *project = remedy_project(plan->lookup->search.session);
    buffer_printf(&text, "%s%s%s", project ? project : "", hash_text(arena, change), key);
    const char *end = hash_text(arena, span_hash(arena_take(arena, &text)));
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

/* Whether the error says little to someone who is doing other work. */
static bool is_of_one_task(const struct mistake *mistake, const struct job *failed) {
    return (mistake->is_of_test && !mistake_is_of_surroundings(mistake)) ||
           (job_handles_files(failed) && !mistake->is_misuse);
}

struct candidate_remedy attempt_remedy(const struct plan *plan, const struct mistake *mistake,
                                       const struct attempt *attempt) {
    struct arena *arena = plan_arena(plan);
    struct job shown = attempt->failed;
    const struct job *failed = &shown;
    const struct job *tried = &attempt->tried;
    struct change change = attempt->change;
    if (*mistake->line && differs_by_quotes(mistake->line, plan->run->command) &&
        !mistake->is_edited) {
        return (struct candidate_remedy){remedy_id(plan, mistake->key, span_hash(span_of("'"))),
                                         mistake->line, plan->run->command, true, true};
    }
    if (*mistake->entry && strcmp(mistake->entry, attempt->entry) != 0 && !change.hash) {
        const char *fix = job_text(arena, attempt->entry, tried);
        if (!*attempt->entry && *tried->directory) {
            fix = arena_printf(arena, "%s # the shell was already in %s", fix, tried->directory);
        }
        return (struct candidate_remedy){
            remedy_id(plan, mistake->key, span_hash(span_of(attempt->entry))),
            job_text(arena, mistake->entry, failed), fix, false, false};
    }
    bool has_other_text = strcmp(hash_text(arena, tried->text_hash), mistake->text_hash) != 0 &&
                          !span_is(program_of(tried->words[tried->program]), "git");
    bool is_edited = mistake->is_edited || has_other_text;
    if (change.only_adds && !change.is_blamed && may_pass_by_itself(mistake)) {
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
        !change.is_particular && !steps.is_particular && !is_of_one_task(mistake, failed),
        change.hash != 0};
}

bool attempt_read(const struct plan *plan, const struct part *culprit, struct mistake *mistake,
                  struct attempt *attempt) {
    const struct run *run = plan->run;
    struct arena *arena = plan_arena(plan);
    if (!job_read(arena, run->checkout, mistake->command, mistake->directory, &attempt->failed)) {
        return false;
    }
    bool has_failed = run->error_count || !run->ending.has_exit_code || run->ending.exit_code;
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
            attempt->entry = job_entry(arena, &job);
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
