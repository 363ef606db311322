/* The commands between a failure and its pass. Most only look around or check something, some edit
 * files, and a few prepare what the job needs.
 *
 * A mistake keeps a line for each step: its kind, '!' if it is particular or else a space, its hash
 * and its text. */
#include "incidents/run.h"
#include "remedies/mistake.h"

enum { MOST_STEPS_SHOWN = 3, LONGEST_STEP = 100, MOST_KEPT_BYTES = 2000 };
enum { HASH_AT = 2, HASH_DIGITS = 16 };

enum step_kind {
    STEP_RELATED = 'r', /* it prepares something that the error names */
    STEP_PREPARES = 'p',
    STEP_UNKNOWN = 'u',
};

static const char installing_tokens[] = "install ci sync add get tidy download restore require i";
static const char preparing_tokens[] =
    "build rebuild compile generate gen codegen migrate makemigrations seed trust allow login auth "
    "setup init bootstrap configure prepare update upgrade start up restart stop down kill pkill "
    "killall clean prune venv use link approve fmt gofmt format fix write deps create createdb";
static const char checking_tokens[] =
    "test tests runtests pytest spec lint check typecheck vet verify bench e2e show list ls view "
    "info status version help why tasks doctor search outdated audit curl wget sleep lsof env "
    "ps logs inspect describe images whoami";
static const char layout_tokens[] = "formatted formatter formatting reformatted reformat";
static const char file_programs[] = "mkdir touch rm rmdir cp mv ln chmod";
static const char interpreters[] = "python node perl ruby php patch ed ex vim";

/* Subcommands of git that change files, and those that can put a failed git command right. */
static const char git_edits[] = "stash checkout switch restore reset revert apply am cherry-pick "
                                "pull merge rebase clean mv rm";
static const char git_preparations[] = "pull fetch rebase init";

static struct span program_name(const struct job *job) {
    return program_of(job->words[job->program]);
}

/* Whether the program, a subcommand or an option has one of the tokens. Paths are left out. */
static bool says(const struct job *job, const char *tokens) {
    bool found = has_listed_token(program_name(job), tokens);
    for (size_t i = job->program + 1; i < job->count && i <= job->program + 5; i++) {
        const char *word = job->words[i];
        bool is_short_option = word[0] == '-' && word[1] != '-';
        found |=
            !is_short_option && !strpbrk(word, "/. ") && has_listed_token(span_of(word), tokens);
    }
    return found;
}

static bool is_git(const struct job *job, const char *subcommands) {
    struct words words = words_from((struct words){job->words, job->count}, job->program);
    char name[sizeof "git cherry-pick"];
    for (struct span rest = span_of(subcommands); rest.size;) {
        struct span subcommand = span_take_until(&rest, ' ');
        sqlite3_snprintf(sizeof name, name, "git %.*s", SPAN_FORMAT(subcommand));
        if (words_match(words, name)) {
            return true;
        }
    }
    return false;
}

bool job_prepares(const struct job *job) {
    return job->role == ROLE_SETS || job_handles_files(job) || says(job, installing_tokens) ||
           says(job, preparing_tokens);
}

bool job_handles_files(const struct job *job) {
    return list_has(file_programs, ' ', program_name(job));
}

bool job_cleans_up(const struct job *job) {
    return list_has("rm rmdir kill pkill killall", ' ', program_name(job));
}

/* Whether the error names an operand, or the first or last part of one that is a path. */
static bool is_named(const struct mistake *mistake, const struct job *step) {
    bool is_file_program = job_handles_files(step);
    for (size_t i = step->program + 1; i < step->count; i++) {
        struct span word = span_of(step->words[i]);
        word.size -= span_ends(word, "/");
        struct span rest = word;
        struct span first = span_take_until(&rest, is_file_program ? '/' : '=');
        bool is_verb = !is_file_program && i == step->program + 1 && step->role == ROLE_RUNS;
        if (*word.data != '-' && !is_verb && first.size > 2 &&
            (message_names(mistake->error, word) || message_names(mistake->error, first))) {
            return true;
        }
    }
    return false;
}

/* Whether an operand has an extension, as a source file does and a cache's folder does not. */
static bool names_file(const struct job *step) {
    const char *word = step->words[step->count - 1];
    const char *name = strrchr(word, '/') ? strrchr(word, '/') + 1 : word;
    return *name && strchr(name + 1, '.') &&
           !has_listed_token(span_of(name),
                             "db sqlite sqlite3 lock env cache pid sock tsbuildinfo");
}

static bool is_for_git(const struct job *job) {
    return list_has("git gh", ' ', program_name(job));
}

static bool edits_files(const struct job *failed, const struct job *step) {
    bool runs_own_code = list_has(interpreters, ' ', program_name(step)) && !job_prepares(step);
    bool serves_git = is_for_git(failed) && is_git(step, git_preparations);
    return step->role == ROLE_WRITES || runs_own_code || (is_git(step, git_edits) && !serves_git);
}

/* Agents stage and push all the time, so those need an error that they could mend. */
static bool git_step_helps(const struct mistake *mistake, const struct job *failed,
                           const struct job *step) {
    bool wants_staging = has_listed_token(span_of(mistake->error),
                                          "added staged unstaged untracked unmerged conflicts");
    const char *last_word = step->words[step->count - 1];
    const char *before_last = step->words[step->count - 1 - (step->count > 1)];
    bool sets_config = is_git(step, "config") && *last_word != '-' && *before_last != '-' &&
                       strcmp(before_last, "config") != 0;
    bool sets_remote =
        is_git(step, "remote") && (job_has_word(step, "add") || job_has_word(step, "set-url"));
    return is_git(step, "submodule lfs") ||
           (is_for_git(failed) && (is_git(step, git_preparations) || sets_config || sets_remote ||
                                   (wants_staging && is_git(step, "add")) ||
                                   (span_is(program_name(failed), "gh") && is_git(step, "push")) ||
                                   (span_is(program_name(step), "gh") &&
                                    job_has_word(step, "auth") && !job_has_word(step, "status"))));
}

static bool rewrites_code(const struct job *step) {
    return says(step, "fix write fmt gofmt format");
}

/* Whether the step is of the wrong sort for the error, so that something unseen must have helped.
 */
static bool is_beside_the_point(const struct mistake *mistake, const struct job *step) {
    if (rewrites_code(step)) {
        bool is_of_meaning = list_has("type_error reference", ' ', span_of(mistake->category));
        return mistake->is_missing || mistake->is_of_test ||
               (is_of_meaning && !says(step, "fix write"));
    }
    return list_has("mkdir touch", ' ', program_name(step)) && mistake->is_about_code &&
           !mistake->is_missing && !is_named(mistake, step);
}

/* 0 for a command that cannot be a remedy. */
static int kind_of(const struct mistake *mistake, const struct job *failed,
                   const struct job *step) {
    if (step->role != ROLE_RUNS && step->role != ROLE_SETS) {
        return 0;
    }
    if (is_for_git(step)) {
        /* No edit gets a push or a merge past git's own objection. */
        bool is_related = is_for_git(failed) && !is_git(failed, "commit") && !*mistake->file;
        int kind = is_related ? STEP_RELATED : STEP_PREPARES;
        return git_step_helps(mistake, failed, step) ? kind : 0;
    }
    bool fixes = says(step, "fix write");
    if (step->text_hash || (step->reads_operands && !step->feeder) ||
        is_beside_the_point(mistake, step) ||
        (says(step, checking_tokens) && !fixes && !says(step, installing_tokens) &&
         !job_handles_files(step) && step->role != ROLE_SETS)) {
        return 0;
    }
    if (rewrites_code(step) && has_listed_token(span_of(mistake->error), layout_tokens)) {
        return STEP_RELATED;
    }
    if (!job_prepares(step)) {
        return step->step.known && step->step.known->parser ? 0 : STEP_UNKNOWN;
    }
    bool is_related =
        !mistake->is_about_code &&
        (is_named(mistake, step) || (mistake->is_missing && says(step, installing_tokens)));
    return is_related ? STEP_RELATED : STEP_PREPARES;
}

/* Options are left out, so that `mkdir a` and `mkdir -p a` are one remedy. */
static uint64_t hash_of(const struct job *step) {
    uint64_t hash = 1;
    for (size_t i = step->program; i < step->count; i++) {
        hash += *step->words[i] == '-' ? 0 : span_hash(span_of(step->words[i]));
    }
    return hash;
}

/* Removing one path, or adding a dependency to the project, is seldom needed a second time. An
 * unknown program that is not the project's own may only have looked at something. */
static bool is_particular(const struct job *step, int kind) {
    return (kind == STEP_UNKNOWN && !strchr(step->words[step->program], '/')) ||
           (job_cleans_up(step) && strchr(step->words[step->count - 1], '/')) ||
           (!is_for_git(step) && says(step, "add get require") && !says(step, "install"));
}

void steps_note(struct arena *arena, struct mistake *mistake, const struct job *failed,
                const struct job *step, bool has_succeeded) {
    bool moves_code = list_has("rm mv cp", ' ', program_name(step)) && names_file(step) &&
                      (mistake->is_about_code || job_cleans_up(step) ||
                       !(mistake->is_missing || is_named(mistake, step)));
    if (moves_code || edits_files(failed, step)) {
        mistake->is_edited = true;
        return;
    }
    /* No step makes a wrong option right. */
    bool can_help = has_succeeded && (!mistake->is_misuse || mistake->is_missing);
    int kind = can_help ? kind_of(mistake, failed, step) : 0;
    if (!kind || strlen(mistake->steps) > MOST_KEPT_BYTES) {
        return;
    }
    struct job shown = *step;
    if (rewrites_code(step)) {
        job_drop_files(&shown, "FILE"); /* next time it will be another */
    }
    struct buffer buffer = {0};
    if (step->reads_operands) {
        buffer_printf(&buffer, "%s | ", step->feeder);
    }
    job_add_text(&buffer, &shown, NULL);
    struct span text = arena_take(arena, &buffer);
    buffer_printf(&buffer, "%c%c%s", kind, is_particular(step, kind) ? '!' : ' ',
                  hash_text(arena, hash_of(&shown)));
    const char *mark = arena_take(arena, &buffer).data;
    if (list_has(mistake->done, '\n', text) || strstr(mistake->steps, mark)) {
        return;
    }
    bool is_elsewhere = strcmp(step->directory, failed->directory) != 0 && step->role == ROLE_RUNS;
    buffer_printf(&buffer, "%s%s", mistake->steps, mark);
    if (is_elsewhere && *step->directory) {
        buffer_printf(&buffer, "(cd %s && %s)\n", step->directory, text.data);
    } else {
        buffer_printf(&buffer, "%s\n", text.data);
    }
    mistake->steps = arena_take(arena, &buffer).data;
}

static size_t count_steps(const char *steps, enum step_kind kind) {
    size_t count = 0;
    for (struct span rest = span_of(steps); rest.size;) {
        count += *span_take_until(&rest, '\n').data == (char)kind;
    }
    return count;
}

struct steps steps_add_text(struct buffer *out, const struct mistake *mistake, bool only_related) {
    size_t related = count_steps(mistake->steps, STEP_RELATED);
    size_t preparing = related + count_steps(mistake->steps, STEP_PREPARES);
    const char *kinds = "";
    if (preparing && preparing <= MOST_STEPS_SHOWN && !only_related) {
        kinds = "rp";
    } else if (related && related <= MOST_STEPS_SHOWN) {
        kinds = "r";
    } else if (!preparing && !only_related && !mistake->is_about_code &&
               count_steps(mistake->steps, STEP_UNKNOWN) == 1) {
        kinds = "u";
    }
    struct steps steps = {0};
    size_t start = out->size;
    for (struct span rest = span_of(mistake->steps); rest.size;) {
        struct span line = span_take_until(&rest, '\n');
        struct span text = span_from(line, HASH_AT + HASH_DIGITS);
        if (!text.size || !strchr(kinds, *line.data)) {
            continue;
        }
        if (text.size > LONGEST_STEP) {
            buffer_truncate(out, start);
            return (struct steps){0};
        }
        steps.hash += span_hash(span_head(span_from(line, HASH_AT), HASH_DIGITS));
        steps.is_particular |= line.data[1] == '!';
        buffer_printf(out, "%.*s && ", SPAN_FORMAT(text));
    }
    return steps;
}
