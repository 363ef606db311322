/* Whether a command does the job of one that failed, and what is different about it. When in doubt
 * it is another job, because a wrong remedy costs more than none. */
#include "incidents/folders.h"
#include "incidents/sighting.h"
#include "remedies/mistake.h"

/* Words that change how a command talks or how long it may take, and not what it does. */
static const char neutral_words[] =
    "-- run exec env time timeout nice -v -vv -vvv -q -qq -s -x -xvs -sv -vs -ra -rA --verbose "
    "--quiet --silent --debug --color --no-color --colors --tb --nocapture --no-pager -count "
    "--no-header --reporter --verbosity --pretty --no-fail-fast --stacktrace --info";

/* Parts of the names of options and variables that ask for fewer checks. */
static const char narrowing_tokens[] =
    "filter grep only skip skiplibcheck ignore exclude disable dry list collect verify deselect "
    "short changed shard passwithnotests help version select wno warnings zero strict nocheck "
    "bail insecure";

/* Parts of the names of options whose value is no choice of what to check. */
static const char setting_tokens[] = "features tags threads jobs workers timeout";

static const char fixing_tokens[] = "fix write apply unsafe autofix autocorrect fixes";

/* Programs, and then targets, that take each other's place. */
static const char *const families[] = {"npm pnpm yarn bun",
                                       "npx pnpx bunx",
                                       "node bun tsx deno",
                                       "gcc clang cc g++ clang++ c++",
                                       "docker podman",
                                       "make gmake",
                                       "gradle gradlew",
                                       "test tests check",
                                       "lint check",
                                       "fmt format",
                                       "typecheck type-check types tsc"};

/* A stretch of a job's words. */
struct side {
    const struct job *job;
    size_t from;
    size_t to;
};

/* The words that one side has and the other lacks. */
struct surplus {
    size_t options;
    size_t values; /* each follows one of those options, and may choose what to check */
    size_t operands;
    const char *operand; /* the last, and the word before it */
    const char *before_operand;
    uint64_t blamed_option; /* the hash of one that the error names, or 0 */
    uint64_t option_hash;
    uint64_t hash;
    bool narrows;
    bool is_elided;
    bool fixes;
    bool forces;
};

struct comparison {
    struct arena *arena;
    const struct mistake *mistake;
    const struct job *failed;
    const struct job *tried;
    struct side old_head, old_rest, new_head, new_rest;
};

static bool are_related(struct span a, struct span b) {
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (list_has(families[i], ' ', a) && list_has(families[i], ' ', b)) {
            return true;
        }
    }
    return false;
}

static struct span name_of(const char *word) {
    struct span text = span_of(word);
    return span_take_until(&text, '=');
}

/* Whether the error names the word, its value, or an item of the list that it is. */
static bool is_blamed(const struct mistake *mistake, const char *word) {
    const char *value = strchr(word, '=');
    struct span name = name_of(word);
    bool is_named =
        message_names(mistake->error, name) ||
        (mistake->is_misuse && span_take(&name, "--") && message_names(mistake->error, name));
    for (struct span items = span_of(value ? value + 1 : word); items.size;) {
        is_named |= message_names(mistake->error, span_take_until(&items, ','));
    }
    return is_named;
}

static bool side_has(struct arena *arena, struct side side, const char *word, const char *folder) {
    bool has_moved = strcmp(folder, side.job->directory) != 0;
    for (size_t i = side.from; i < side.to; i++) {
        const char *other = side.job->words[i];
        if (strcmp(other, word) == 0 ||
            (has_moved && strcmp(folder_follow(arena, NULL, folder, word),
                                 folder_follow(arena, NULL, side.job->directory, other)) == 0)) {
            return true;
        }
    }
    return false;
}

static bool is_neutral(const struct comparison *comparison, const struct job *job, size_t i) {
    bool is_setting = i && ascii_is_digit(*job->words[i]) &&
                      list_has("timeout -v --verbosity -count", ' ', span_of(job->words[i - 1]));
    bool may_mend_usage = job == comparison->tried && comparison->mistake->is_misuse &&
                          !comparison->mistake->is_missing && strcmp(job->words[i], "--") == 0;
    return is_setting ||
           (list_has(neutral_words, ' ', name_of(job->words[i])) && !may_mend_usage &&
            !(job == comparison->failed && is_blamed(comparison->mistake, job->words[i]) &&
              comparison->mistake->is_misuse));
}

/* Against a finding in the code, a bare letter or a switch set to off most likely turns a check
 * off. */
static bool may_narrow(const struct mistake *mistake, const char *option) {
    const char *value = strchr(option, '=');
    bool is_opaque = value ? list_has("0 false off no", ' ', span_of(value + 1))
                           : strlen(option) == strlen("-u");
    return has_listed_token(name_of(option), narrowing_tokens) ||
           (is_opaque && mistake->is_about_code) ||
           (!mistake->is_misuse && list_has("-n -i -k", ' ', span_of(option)));
}

static struct surplus surplus_of(const struct comparison *comparison, struct side side,
                                 struct side other) {
    struct surplus surplus = {0};
    bool takes_value = false;
    for (size_t i = side.from; i < side.to; i++) {
        const char *word = side.job->words[i];
        bool is_value = takes_value;
        takes_value = false;
        if (is_neutral(comparison, side.job, i) ||
            side_has(comparison->arena, other, word, side.job->directory)) {
            continue;
        }
        uint64_t hash = span_hash(span_of(word));
        surplus.hash += hash;
        surplus.is_elided |= strcmp(word, ELIDED) == 0;
        if (*word == '-' || *word == '+' || strchr(word, '=')) {
            surplus.options++;
            surplus.option_hash += span_hash(name_of(word));
            surplus.narrows |= may_narrow(comparison->mistake, word);
            surplus.forces |= span_starts(span_of(word), "--force") || strcmp(word, "-f") == 0;
            surplus.fixes |= has_listed_token(name_of(word), fixing_tokens);
            if (*word == '-' && is_blamed(comparison->mistake, word)) {
                surplus.blamed_option = span_hash(name_of(word));
            }
            takes_value = *word == '-' && !strchr(word, '=') && strcmp(word, "--") != 0;
        } else if (is_value) {
            surplus.values += !has_listed_token(span_of(side.job->words[i - 1]), setting_tokens);
        } else {
            surplus.operands++;
            surplus.operand = word;
            surplus.before_operand = i ? side.job->words[i - 1] : "";
        }
    }
    return surplus;
}

static bool has_token(struct side side, struct span wanted) {
    for (size_t i = side.from; i < side.to; i++) {
        for (struct span rest = span_of(side.job->words[i]), token; take_token(&rest, &token);) {
            if (span_same(token, wanted)) {
                return true;
            }
        }
    }
    return false;
}

/* Counts the tokens of one side that the other has, and those that it lacks and are not listed. */
static size_t count_tokens(struct side side, struct side other, const char *excused,
                           size_t *lacking) {
    size_t shared = 0;
    for (size_t i = side.from; i < side.to; i++) {
        for (struct span rest = span_of(side.job->words[i]), token; take_token(&rest, &token);) {
            bool is_shared = has_token(other, token);
            shared += is_shared;
            *lacking += !is_shared && !list_has(excused, ' ', token);
        }
    }
    return shared;
}

/* `lint:fix` after `lint`, and `--write` in the place of `--check`. */
static bool is_fixing_form(const struct comparison *comparison) {
    struct side old = comparison->old_rest;
    struct side new = comparison->new_rest;
    size_t unexplained = 0;
    size_t added = 0;
    count_tokens(old, new, job_has_word(old.job, "--check") ? "check run" : "run", &unexplained);
    count_tokens(new, old, fixing_tokens, &unexplained);
    count_tokens(new, old, "", &added);
    return !unexplained &&
           (added || (job_has_word(old.job, "--check") && !job_has_word(new.job, "--check")));
}

/* Whether the words that choose a subcommand are still there. */
static bool keeps_subcommand(const struct comparison *comparison) {
    struct side old = comparison->old_rest;
    size_t kept = 0;
    for (size_t i = old.from; i < old.to && kept < 2; i++) {
        const char *word = old.job->words[i];
        if (strspn(word, "abcdefghijklmnopqrstuvwxyz:-") != strlen(word) || *word == '-' ||
            (i > old.from && *old.job->words[i - 1] == '-' && kept)) {
            continue;
        }
        if (!job_has_word(comparison->tried, word)) {
            return false;
        }
        kept++;
    }
    return true;
}

/* A misspelt target or a wrong path, and the right one. */
static bool corrects_operand(const struct comparison *comparison, const struct surplus *dropped,
                             const struct surplus *added) {
    const struct mistake *mistake = comparison->mistake;
    if (dropped->operands != 1 || added->operands != 1 || added->values || mistake->is_about_code ||
        !is_blamed(mistake, dropped->operand)) {
        return false;
    }
    const char *slash = strrchr(dropped->operand, '/');
    const char *old = slash && slash[1] ? slash + 1 : dropped->operand;
    bool is_value = *added->before_operand == '-' &&
                    !list_has(neutral_words, ' ', span_of(added->before_operand)) &&
                    strcmp(added->before_operand, dropped->before_operand) == 0;
    return is_value || strstr(added->operand, old) ||
           are_related(span_of(old), span_of(added->operand)) ||
           (strlen(added->operand) > 2 && span_starts(span_of(old), added->operand));
}

static bool is_requoted(const struct job *failed, const struct job *tried) {
    for (size_t i = 0; i < failed->count; i++) {
        for (size_t j = 0; strpbrk(failed->words[i], "*?[") && j < tried->count; j++) {
            if (failed->words[i] == failed->spellings[i] &&
                tried->words[j] != tried->spellings[j] &&
                strcmp(failed->words[i], tried->words[j]) == 0) {
                return true;
            }
        }
    }
    return false;
}

static struct change compare_arguments(const struct comparison *comparison) {
    const struct mistake *mistake = comparison->mistake;
    struct surplus dropped = surplus_of(comparison, comparison->old_rest, comparison->new_rest);
    struct surplus added = surplus_of(comparison, comparison->new_rest, comparison->old_rest);
    uint64_t hash = added.hash - 3 * dropped.hash;
    if (mistake->is_misuse && is_requoted(comparison->failed, comparison->tried)) {
        return (struct change){
            .is_same_job = true, .is_blamed = true, .hash = span_hash(span_of("'"))};
    }
    if (mistake->is_about_pattern) {
        return (struct change){.is_same_job = !hash};
    }
    if (dropped.blamed_option && !mistake->is_about_code) {
        /* Other options may be replaced along with the wrong one, but not just dropped. */
        bool keeps_rest = keeps_subcommand(comparison) &&
                          (dropped.options == 1 || dropped.options <= added.options) &&
                          !added.operands && (added.fixes || !dropped.fixes);
        return (struct change){.is_same_job = keeps_rest && (mistake->is_misuse || !added.narrows),
                               .is_blamed = true,
                               .hash = added.option_hash - dropped.blamed_option};
    }
    if (!mistake->is_of_test && !mistake->is_misuse && !mistake->is_missing && hash &&
        is_fixing_form(comparison)) {
        return (struct change){.is_same_job = true, .hash = hash};
    }
    if (dropped.options || added.narrows || added.is_elided) {
        return (struct change){0};
    }
    if (dropped.operands) {
        return (struct change){.is_same_job = corrects_operand(comparison, &dropped, &added),
                               .is_blamed = true,
                               .hash = hash,
                               .is_particular =
                                   !mistake->is_misuse || strchr(dropped.operand, '/')};
    }
    /* A value or an operand may choose what to check, unless the command never got that far. */
    bool may_choose = added.operands
                          ? mistake->is_about_code || !(mistake->is_misuse || added.options)
                          : added.values && mistake->is_about_code;
    bool narrows = comparison->tried->step.known &&
                   step_narrows(&comparison->tried->step, &comparison->failed->step);
    return (struct change){.is_same_job = !may_choose && !narrows,
                           .hash = hash,
                           .only_adds = true,
                           .is_particular = added.forces};
}

static size_t find_program(const struct job *job, const struct job *other) {
    struct span wanted = program_of(other->words[other->program]);
    size_t position = job->program;
    while (position < job->count && !span_same(program_of(job->words[position]), wanted)) {
        position++;
    }
    return position;
}

/* Whether the job makes ready for the other, as `pip install pytest` does, rather than doing it. */
static bool only_prepares(const struct job *job, const struct job *other) {
    return job_prepares(job) && !job_prepares(other);
}

/* Whether the words before `position` run what follows them, as `bash` and `mise exec --` do. */
static bool launches(const struct job *job, size_t position, const struct job *other) {
    bool says_so = false;
    for (size_t i = job->program + 1; i < position; i++) {
        says_so |= list_has("run exec x dlx -- -m", ' ', span_of(job->words[i]));
    }
    return position == job->program ||
           (position < job->count &&
            (says_so || (position == job->program + 1 && !only_prepares(job, other))));
}

/* Cuts both jobs after the program that they share. False when there is none. */
static bool align(struct comparison *comparison) {
    const struct job *failed = comparison->failed;
    const struct job *tried = comparison->tried;
    size_t old = failed->program;
    size_t new = find_program(tried, failed);
    if (!launches(tried, new, failed)) {
        old = find_program(failed, tried);
        new = tried->program;
    }
    bool is_aligned =
        old < failed->count &&
        (old == failed->program || launches(failed, old, tried) || old == failed->program + 1);
    old = is_aligned ? old : failed->program;
    comparison->old_head = (struct side){failed, 0, old + 1};
    comparison->old_rest = (struct side){failed, old + 1, failed->count};
    comparison->new_head = (struct side){tried, 0, new + 1};
    comparison->new_rest = (struct side){tried, new + 1, tried->count};
    return is_aligned;
}

static bool runs_tests(const struct job *job) {
    return strstr(job->words[job->program], "test") ||
           (job->program + 1 < job->count && strstr(job->words[job->program + 1], "test"));
}

/* Another program does the same job when there is a reason for the swap, and it is given much the
 * same things. */
static struct change compare_programs(const struct comparison *comparison) {
    const struct job *failed = comparison->failed;
    const struct job *tried = comparison->tried;
    const struct mistake *mistake = comparison->mistake;
    const char *program = failed->words[failed->program];
    const char *last_word = failed->words[failed->count - 1];
    struct span successor = program_of(tried->words[tried->program]);
    bool lacks_operand =
        mistake->is_missing && last_word != program && is_blamed(mistake, last_word);
    bool is_missing = mistake->is_missing && is_blamed(mistake, program) && !lacks_operand;
    size_t lacking = 0;
    size_t shared = count_tokens(comparison->old_rest, comparison->new_rest, "run py", &lacking);
    count_tokens(comparison->new_rest, comparison->old_rest, "run", &lacking);
    struct change change = {.is_blamed = is_missing,
                            .hash = span_hash(successor) - span_hash(program_of(program))};
    if (are_related(program_of(program), successor)) {
        change.is_same_job = shared && !lacking;
        return change;
    }
    /* A script that does not exist, and the tool that it would have run. */
    if (lacks_operand && are_related(span_of(last_word), successor)) {
        change.is_same_job = change.is_blamed = true;
        return change;
    }
    bool has_reason =
        (is_missing && !only_prepares(tried, failed)) || (runs_tests(failed) && runs_tests(tried));
    change.is_same_job =
        has_reason && !mistake->is_about_code && shared && shared + is_missing > lacking;
    return change;
}

/* From another folder it is the same job only if that folder has the file with the error. */
static bool may_move(const struct mistake *mistake, const char *from, const char *to) {
    struct span checkout = span_of("");
    bool has_file = *mistake->file && folder_covers(checkout, span_of(mistake->file));
    return !mistake->is_about_code && folder_covers(checkout, span_of(from)) &&
           folder_covers(checkout, span_of(to)) &&
           (!has_file || folder_holds(span_of(to), span_of(mistake->file)));
}

static bool asks_for_help(const struct job *job) {
    return job_has_word(job, "--help") || job_has_word(job, "help");
}

struct change change_between(struct arena *arena, const struct mistake *mistake,
                             const struct job *failed, const struct job *tried) {
    struct comparison comparison = {arena, mistake, failed, tried, {0}, {0}, {0}, {0}};
    bool has_moved = strcmp(failed->directory, tried->directory) != 0;
    bool is_aligned = align(&comparison);
    if (tried->role == ROLE_ENTERS || tried->role == ROLE_SETS ||
        (tried->role != ROLE_RUNS && failed->role == ROLE_RUNS && !mistake->is_misuse) ||
        (tried->role != failed->role && !is_aligned) ||
        asks_for_help(tried) != asks_for_help(failed) ||
        (has_moved && !mistake->is_misuse &&
         !may_move(mistake, failed->directory, tried->directory))) {
        return (struct change){0};
    }
    struct change change =
        is_aligned ? compare_arguments(&comparison) : compare_programs(&comparison);
    struct surplus dropped = surplus_of(&comparison, comparison.old_head, comparison.new_head);
    struct surplus added = surplus_of(&comparison, comparison.new_head, comparison.old_head);
    /* A variable that was dropped may have asked for more checks. */
    change.is_same_job &=
        !added.narrows && !added.is_elided && !(dropped.options && mistake->is_about_code);
    /* With another launcher, one more operand chooses what to run rather than mends the command. */
    change.is_same_job &=
        !is_aligned || !(dropped.operands + added.operands) ||
        !surplus_of(&comparison, comparison.new_rest, comparison.old_rest).operands ||
        change.is_blamed;
    change.has_new_setting =
        is_aligned && (added.options + added.operands > dropped.options + dropped.operands ||
                       (added.operand && strchr(added.operand, '/')));
    change.only_adds &= !dropped.hash && !added.hash;
    /* A launcher that started, and was then left out, may have been there for a reason. */
    change.is_particular |= is_aligned && dropped.operands > added.operands &&
                            !mistake->is_misuse && !mistake->is_missing;
    if (is_aligned && !change.is_blamed) {
        change.is_blamed = mistake->is_misuse && dropped.hash;
        change.hash += added.hash - 3 * dropped.hash;
    }
    if (has_moved && !change.is_blamed) {
        change.hash += span_hash(span_of(tried->directory));
    }
    /* A viewer passes whatever it is given, so it must keep all that the error does not blame. */
    bool adds_what_lacked =
        change.only_adds && !has_listed_token(span_of(mistake->error), "option flag");
    change.is_same_job &=
        failed->role == ROLE_RUNS || change.is_blamed || !change.hash || adds_what_lacked;
    return change;
}
