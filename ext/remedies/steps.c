/* The commands between a failure and its pass. Most only look around or check something, some edit
 * files, and a few prepare what the job needs.
 *
 * A mistake keeps a line for each step: its kind, its hash and its text. */
#include "incidents/run.h"
#include "remedies/mistake.h"

enum { MOST_STEPS_SHOWN = 3, LONGEST_STEP = 100, MOST_KEPT_BYTES = 2000, HASH_DIGITS = 16 };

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
    "info status version help why tasks doctor search outdated audit curl wget sleep lsof env open";
static const char file_programs[] = "mkdir touch rm rmdir cp mv ln chmod";
static const char interpreters[] = "python node perl ruby php patch ed ex vim";

/* Subcommands of git that change files, and those that can put a failed git command right. */
static const char git_edits[] = "stash checkout switch restore reset revert apply am cherry-pick "
                                "pull merge rebase clean mv rm";
static const char git_preparations[] = "pull fetch rebase add config init remote";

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
    return job->role == ROLE_SETS || list_has(file_programs, ' ', program_name(job)) ||
           says(job, installing_tokens) || says(job, preparing_tokens);
}

bool job_cleans_up(const struct job *job) {
    return list_has("rm rmdir kill pkill killall", ' ', program_name(job));
}

/* Whether the error names an operand, or the first or last part of one that is a path. */
static bool is_named(const struct mistake *mistake, const struct job *step) {
    bool is_file_program = list_has(file_programs, ' ', program_name(step));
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

static bool edits_files(const struct job *failed, const struct job *step) {
    bool runs_own_code = list_has(interpreters, ' ', program_name(step)) && !job_prepares(step);
    bool serves_git =
        list_has("git gh", ' ', program_name(failed)) && is_git(step, git_preparations);
    return step->role == ROLE_WRITES || runs_own_code || (is_git(step, git_edits) && !serves_git);
}

/* 0 for a command that cannot be a remedy. */
static int kind_of(const struct mistake *mistake, const struct job *failed,
                   const struct job *step) {
    if (step->role != ROLE_RUNS && step->role != ROLE_SETS) {
        return 0;
    }
    if (span_is(program_name(step), "git")) {
        bool serves_git = list_has("git gh", ' ', program_name(failed));
        return (serves_git && is_git(step, git_preparations)) || is_git(step, "submodule lfs")
                   ? STEP_PREPARES
                   : 0;
    }
    bool fixes = says(step, "fix write");
    if (mistake->is_missing && (fixes || says(step, "fmt format"))) {
        return 0;
    }
    if (step->text_hash ||
        (says(step, checking_tokens) && !fixes && !says(step, installing_tokens) &&
         !list_has(file_programs, ' ', program_name(step)) && step->role != ROLE_SETS)) {
        return 0;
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
    struct buffer buffer = {0};
    job_add_text(&buffer, step, NULL);
    struct span text = arena_take(arena, &buffer);
    buffer_printf(&buffer, "%c%016llx", kind, (unsigned long long)hash_of(step));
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

uint64_t steps_add_text(struct buffer *out, const struct mistake *mistake, bool only_related) {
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
    uint64_t hash = 0;
    size_t start = out->size;
    for (struct span rest = span_of(mistake->steps); rest.size;) {
        struct span line = span_take_until(&rest, '\n');
        struct span text = span_from(line, 1 + HASH_DIGITS);
        if (!line.size || !strchr(kinds, *line.data)) {
            continue;
        }
        if (text.size > LONGEST_STEP) {
            buffer_truncate(out, start);
            return 0;
        }
        hash += span_hash(span_head(span_from(line, 1), HASH_DIGITS));
        buffer_printf(out, "%.*s && ", SPAN_FORMAT(text));
    }
    return hash;
}
