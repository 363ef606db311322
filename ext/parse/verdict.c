/* Decides which findings count, whether the run passed, and how to say so. */
#include "base/utf8.h"
#include "parse/log.h"

#include <stdlib.h>

enum { FEWEST_SPACES_IN_SENTENCE = 3, LAST_LINES = 5, PARAGRAPH_GAP = 3, SIGHTING_LINES = 50 };

struct judgement {
    struct log *log;
    const struct ending *ending;
    struct arena *arena;
    struct report *report;
    const struct finding **chosen;
    size_t count;
    size_t errors;
    size_t last_tally_at;        /* of a test runner */
    size_t last_pass_at;         /* of a closing report by a tool that did not fail */
    const struct parser *only;   /* the named parser, when it explains the failure alone */
    const struct finding *cause; /* when no format found an error, the line that stands for one */
};

typedef bool finding_test(const struct judgement *judgement, const struct finding *finding);

static bool exited_cleanly(const struct ending *ending) {
    return ending->has_exit_code && ending->exit_code == 0 && !ending->fault;
}

static bool reported_failure(const struct parser *parser) {
    return parser->failure.size &&
           !(parser->failure_host && parser->failure_host->tests_ended_at > parser->failed_at);
}

static bool has_late_complaint(const struct judgement *judgement) {
    const struct log *log = judgement->log;
    return log->suspect_at > judgement->last_pass_at && log->lines_after_suspect <= LAST_LINES;
}

static bool ended_badly(const struct judgement *judgement) {
    const struct ending *ending = judgement->ending;
    const struct log *log = judgement->log;
    bool ends_in_complaint = has_late_complaint(judgement) && !log->closer;
    return ending->fault || (ending->has_exit_code && ending->exit_code != 0) || log->run_failed ||
           (!ending->has_exit_code && ends_in_complaint);
}

static bool any_tool_failed(const struct log *log) {
    for (const struct parser *parser = log->parsers; parser; parser = parser->next) {
        if (reported_failure(parser)) {
            return true;
        }
    }
    return false;
}

/* The fallback cannot tell tools apart, so only its tally of tests excuses what came before, and
 * not once anything has failed. */
static void find_closing_reports(struct judgement *judgement) {
    const struct log *log = judgement->log;
    for (const struct parser *parser = log->parsers; parser; parser = parser->next) {
        bool is_fallback = parser->format == log->catalog->fallback;
        size_t closed_at = is_fallback ? parser->tally_at : parser->closed_at;
        if (is_fallback && log->run_failed) {
            continue;
        }
        if (parser->tally_at > judgement->last_tally_at) {
            judgement->last_tally_at = parser->tally_at;
        }
        if (!parser->failure.size && closed_at > judgement->last_pass_at) {
            judgement->last_pass_at = closed_at;
        }
    }
}

static bool was_printed_by_test(const struct finding *finding) {
    return finding->host && finding->host->tests_ended_at > finding->position;
}

/* Whether the finding was only printed by a run that then went on. */
static bool is_excused(const struct judgement *judgement, const struct finding *finding) {
    if (was_printed_by_test(finding)) {
        return true;
    }
    if (finding->proof == PROOF_FIRM) {
        return false;
    }
    return finding->proof == PROOF_GUESS || judgement->last_tally_at > finding->position ||
           (finding->proof == PROOF_LOGGED && exited_cleanly(judgement->ending) &&
            !finding->diagnostic.is_warning);
}

static bool counts(const struct judgement *judgement, const struct finding *finding) {
    return !is_excused(judgement, finding) &&
           (!judgement->only || finding->parser == judgement->only);
}

static bool is_firm_error(const struct judgement *judgement, const struct finding *finding) {
    return !finding->diagnostic.is_warning && finding->proof <= PROOF_CRASH &&
           !is_excused(judgement, finding);
}

static bool is_named_error(const struct judgement *judgement, const struct finding *finding) {
    return finding->parser->is_named && !finding->diagnostic.is_warning &&
           !is_excused(judgement, finding);
}

static bool is_of_failed_tool(const struct judgement *judgement, const struct finding *finding) {
    return counts(judgement, finding) ||
           (reported_failure(finding->parser) && finding->proof != PROOF_GUESS &&
            (finding->proof != PROOF_LOGGED || finding->position > judgement->last_tally_at));
}

/* Of a failed run, a guess is believed that has a test or a column beside its line. */
static bool is_likely(const struct judgement *judgement, const struct finding *finding) {
    return counts(judgement, finding) ||
           ((finding->diagnostic.test || finding->diagnostic.column) && finding->diagnostic.line &&
            !was_printed_by_test(finding) && finding->position > judgement->last_tally_at &&
            !judgement->only);
}

/* Beside a crash, a runner that we don't know may have listed other failures. */
static bool is_sure_or_likely(const struct judgement *judgement, const struct finding *finding) {
    return is_likely(judgement, finding) &&
           (finding->proof <= PROOF_CRASH || finding->diagnostic.line);
}

/* A failed test says more than a summary that only counts it. */
static bool is_placed_guess(const struct judgement *judgement, const struct finding *finding) {
    bool is_counted = finding->diagnostic.test && any_tool_failed(judgement->log);
    return counts(judgement, finding) ||
           ((finding->diagnostic.line || finding->diagnostic.test) &&
            !was_printed_by_test(finding) &&
            (is_counted || finding->position > judgement->last_tally_at) &&
            finding->position > judgement->last_pass_at);
}

static bool is_guess_of_failed_tool(const struct judgement *judgement,
                                    const struct finding *finding) {
    return counts(judgement, finding) || reported_failure(finding->parser);
}

/* What a test printed explains nothing once its runner has reported on it. */
static bool is_unreported_error(const struct judgement *judgement, const struct finding *finding) {
    return counts(judgement, finding) ||
           (!finding->diagnostic.is_warning && finding->position >= judgement->last_tally_at &&
            !any_tool_failed(judgement->log));
}

/* For want of anything else, the places that the end of the log names. */
static bool is_late_sighting(const struct judgement *judgement, const struct finding *finding) {
    return counts(judgement, finding) ||
           (finding->diagnostic.is_vague && !was_printed_by_test(finding) &&
            finding->position > judgement->last_pass_at &&
            finding->position + SIGHTING_LINES > judgement->log->position);
}

static bool is_surely_counted(const struct judgement *judgement, const struct finding *finding) {
    return counts(judgement, finding) &&
           (finding->proof <= PROOF_CRASH || finding->parser->is_named);
}

/* Chooses the findings that pass the test, errors first so that warnings meet the limit. */
static void choose(struct judgement *judgement, finding_test *test) {
    judgement->count = judgement->errors = judgement->report->omitted = 0;
    for (struct parser *parser = judgement->log->parsers; parser; parser = parser->next) {
        parser->has_errors = false;
    }
    for (size_t kind = 0; kind < KIND_CAUSES; kind++) {
        const struct finding_list *list = &judgement->log->findings.lists[kind];
        size_t before = judgement->count + judgement->report->omitted;
        for (size_t i = 0; i < list->count; i++) {
            const struct finding *finding = list->items[i];
            if ((finding->diagnostic.is_vague && test != is_late_sighting) ||
                !test(judgement, finding)) {
                continue;
            }
            if (judgement->count == MAX_DIAGNOSTICS) {
                judgement->report->omitted++;
                continue;
            }
            judgement->chosen[judgement->count++] = finding;
            judgement->errors += kind != KIND_WARNINGS;
            finding->parser->has_errors |= kind != KIND_WARNINGS;
        }
        if (judgement->count + judgement->report->omitted > before) {
            judgement->report->omitted += list->dropped;
        }
    }
}

static int by_position(const void *left, const void *right) {
    const struct finding *a = *(const struct finding *const *)left;
    const struct finding *b = *(const struct finding *const *)right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/* A sure line stands before a guess. Of equals, the first sure one is the root of the trouble,
 * while the last guess is the nearest to the failure. */
static bool is_better_cause(const struct finding *finding, const struct finding *best) {
    if (!best || finding->cause_rank != best->cause_rank) {
        return !best || finding->cause_rank < best->cause_rank;
    }
    return (finding->serial < best->serial) == (finding->proof != PROOF_GUESS);
}

/* Adds the one line that best states why the run failed. Unless the run is known to have failed,
 * only a line that is itself evidence will do. What came before a pass explains nothing. */
static void choose_cause(struct judgement *judgement, bool has_failed, enum proof weakest) {
    const struct log *log = judgement->log;
    const struct finding_list *causes = &log->findings.lists[KIND_CAUSES];
    const struct finding *best = NULL;
    for (size_t i = 0; i < causes->count; i++) {
        const struct finding *finding = causes->items[i];
        const struct finding *before = i ? causes->items[i - 1] : NULL;
        if (best && before && before->cause_rank == finding->cause_rank &&
            finding->position - before->position <= PARAGRAPH_GAP) {
            continue; /* it goes on from that line */
        }
        bool is_recent =
            finding->proof == PROOF_FIRM ||
            (finding->position > judgement->last_pass_at &&
             (finding->position > judgement->last_tally_at || reported_failure(finding->parser)));
        bool counts = has_failed ? !was_printed_by_test(finding) : !is_excused(judgement, finding);
        if (counts && finding->proof <= weakest && is_recent && is_better_cause(finding, best)) {
            best = finding;
        }
    }
    if (best) {
        judgement->report->omitted += judgement->count == MAX_DIAGNOSTICS;
        judgement->count -= judgement->count == MAX_DIAGNOSTICS;
        judgement->chosen[judgement->count++] = judgement->cause = best;
        judgement->errors++;
    }
}

static bool has_report(const struct judgement *judgement) {
    for (size_t i = 0; i < judgement->count; i++) {
        if (judgement->chosen[i]->proof == PROOF_FIRM || judgement->only) {
            return true;
        }
    }
    return false;
}

/* The best evidence there is: the named tool's errors, else any tool's own report, else what was
 * logged, and for a failure that is still unexplained whatever was passed over. */
static void choose_findings(struct judgement *judgement) {
    find_closing_reports(judgement);
    bool has_failed =
        (ended_badly(judgement) || any_tool_failed(judgement->log)) && !judgement->ending->fault;
    choose(judgement, is_named_error);
    judgement->only = judgement->errors ? judgement->log->named : NULL;
    choose(judgement, is_firm_error);
    if (judgement->errors) {
        bool is_open_ended = judgement->log->run_failed && !has_report(judgement);
        choose(judgement, is_open_ended ? is_sure_or_likely : is_surely_counted);
    } else {
        choose(judgement, has_failed ? is_likely : counts);
    }
    if (!judgement->errors && has_failed) {
        choose(judgement, is_of_failed_tool);
    }
    if (!judgement->errors && !judgement->ending->fault) {
        choose_cause(judgement, has_failed, PROOF_LOGGED);
    }
    if (!judgement->errors && has_failed) {
        choose(judgement, is_guess_of_failed_tool);
    }
    if (!judgement->errors && has_failed) {
        choose(judgement, is_placed_guess);
    }
    if (!judgement->errors && has_failed) {
        choose_cause(judgement, has_failed, PROOF_GUESS);
    }
    if (!judgement->errors && has_failed) {
        choose(judgement, is_unreported_error);
    }
    if (!judgement->errors && has_failed) {
        choose(judgement, is_late_sighting);
    }
    qsort((void *)judgement->chosen, judgement->count, sizeof(struct finding *), by_position);
}

static const char *copy_printable(struct arena *arena, struct span text) {
    struct buffer clean = {0};
    utf8_add_printable(&clean, text);
    const char *copy = arena_copy(arena, utf8_prefix(buffer_span(&clean), MAX_MESSAGE_SIZE));
    arena->failed |= clean.failed;
    buffer_free(&clean);
    return copy;
}

/* Text from JSON or XML has not been through the cleaning of lines. */
static const char *printable(struct arena *arena, const char *text) {
    for (const char *at = text; at && *at; at++) {
        if ((*at < ' ' || *at > '~') && *at != '\n') {
            return copy_printable(arena, span_of(text));
        }
    }
    return text;
}

static struct diagnostic diagnostic_of(struct arena *arena, const struct finding *finding) {
    struct diagnostic diagnostic = finding->diagnostic;
    diagnostic.is_name_only = !diagnostic.message;
    diagnostic.is_cut = finding->mentions < 1U << MENTION_DETAIL && diagnostic.test &&
                        span_ends(span_of(diagnostic.message), "...");
    if (!diagnostic.message) {
        struct field message;
        field_set(&message, span_of(diagnostic.test ? diagnostic.test : diagnostic.file));
        field_add(&message, " ", span_of("failed"));
        diagnostic.message = arena_copy(arena, field_span(&message));
    }
    diagnostic.file = printable(arena, diagnostic.file);
    diagnostic.code = printable(arena, diagnostic.code);
    diagnostic.test = printable(arena, diagnostic.test);
    diagnostic.message = printable(arena, diagnostic.message);
    return diagnostic;
}

static void add_error(struct judgement *judgement, struct diagnostic *diagnostics,
                      const char *evaluator, struct span message) {
    diagnostics[judgement->report->count++] =
        (struct diagnostic){.evaluator = evaluator,
                            .is_vague = true,
                            .message = copy_printable(judgement->arena, message)};
    judgement->errors++;
}

/* A program that fails after printing one sentence has most likely said why. */
static bool is_lone_complaint(const struct log *log, struct span tail) {
    size_t spaces = 0;
    for (size_t i = 0; i < tail.size; i++) {
        spaces += tail.data[i] == ' ';
    }
    return log->text_lines == 1 && spaces >= FEWEST_SPACES_IN_SENTENCE && !log->run_failed &&
           !log->closer && !log->unreadable && ascii_is_alpha(tail.data[0]) &&
           !has_any(tail, LIST("\n", "\t", "exit"));
}

/* Gives an error to each failure that has none. */
static void explain_failures(struct judgement *judgement, struct diagnostic *diagnostics,
                             struct span tail) {
    const struct ending *ending = judgement->ending;
    const struct log *log = judgement->log;
    const char *evaluator = log->named ? log->named->format->name : judgement->report->evaluator;
    bool was_explained = judgement->errors > 0;
    bool has_cause = judgement->cause || log->by_format[log->catalog->fallback->number]->has_errors;
    for (const struct parser *parser = log->parsers; parser; parser = parser->next) {
        bool is_unexplained =
            was_explained ? parser->counted && !judgement->only && !has_cause : !judgement->errors;
        if (reported_failure(parser) && !parser->has_errors && is_unexplained) {
            add_error(judgement, diagnostics, parser->format->name, field_span(&parser->failure));
        }
    }
    if (ending->fault) {
        add_error(judgement, diagnostics, evaluator, span_of(ending->fault));
    } else if (ended_badly(judgement) && !judgement->errors) {
        char silent[sizeof "exit code -2147483648 and no output"];
        sqlite3_snprintf(sizeof silent, silent, "exit code %d and no output", ending->exit_code);
        add_error(judgement, diagnostics, evaluator, tail.size ? tail : span_of(silent));
        diagnostics[judgement->report->count - 1].is_vague = !is_lone_complaint(log, tail);
    }
}

static int name_diagnostic(struct diagnostic *diagnostic, struct classifier *classifier,
                           const char *evaluator, struct arena *arena, struct error *error) {
    struct error_facts facts = {evaluator, diagnostic->message, diagnostic->code, diagnostic->test};
    struct pattern pattern = {0};
    int code = classify(classifier, &facts, &pattern, error);
    diagnostic->pattern = (struct pattern){
        arena_copy(arena, span_of(pattern.id)), arena_copy(arena, span_of(pattern.category)),
        arena_copy(arena, span_of(pattern.description)), pattern.is_broad};
    diagnostic->pattern_id = diagnostic->pattern.id;
    fingerprint_of(&facts, diagnostic->fingerprint);
    return code;
}

/* What the parsers saw of the run as a whole. */
struct totals {
    int64_t passed, failed;
    bool ran_no_test;
    bool is_unfinished;
    bool is_partial;
};

static struct totals add_up(const struct judgement *judgement) {
    struct totals totals = {0};
    bool ran_tests = false;
    for (const struct parser *parser = judgement->log->parsers; parser; parser = parser->next) {
        judgement->report->is_recognised |= parser->is_recognised || parser->has_errors;
        totals.passed += parser->passed;
        totals.failed += parser->failed;
        totals.ran_no_test |= parser->has_tally;
        ran_tests |= parser->ran_tests;
        totals.is_unfinished |= parser->awaits_ending && parser != judgement->log->paused;
        totals.is_partial |=
            parser->is_partial || parser->awaits_ending || parser->found < parser->counted;
    }
    totals.ran_no_test &= !totals.passed && !totals.failed && !ran_tests;
    return totals;
}

static void add_count(struct buffer *out, int64_t count, const char *one, const char *many) {
    if (count) {
        buffer_printf(out, "%s%lld %s", out->size ? ", " : "", (long long)count,
                      count == 1 ? one : many);
    }
}

static void add_remark(struct buffer *out, bool applies, const char *remark) {
    if (applies) {
        buffer_printf(out, "%s%s", out->size ? "; " : "", remark);
    }
}

static const char *summarize(const struct judgement *judgement, const struct totals *totals) {
    const struct report *report = judgement->report;
    const struct ending *ending = judgement->ending;
    int64_t errors = (int64_t)judgement->errors;
    struct buffer out = {0};
    add_remark(&out, ending->fault, ending->fault);
    add_count(&out, totals->failed, "failed", "failed");
    add_count(&out, totals->passed, "passed", "passed");
    add_count(&out, errors > totals->failed && !ending->fault ? errors : 0, "error", "errors");
    add_count(&out, (int64_t)report->count - errors, "warning", "warnings");
    add_count(&out, (int64_t)report->omitted, "more left out", "more left out");
    add_remark(&out, totals->ran_no_test, "no tests ran");
    add_remark(&out, totals->is_unfinished && !ending->fault, "the output ends early");
    add_remark(&out, judgement->log->unreadable && !errors, judgement->log->unreadable);
    add_remark(&out, !out.size && report->verdict == VERDICT_PASSED, "passed");
    add_remark(&out,
               report->is_recognised && report->verdict == VERDICT_UNKNOWN &&
                   !totals->is_unfinished && !totals->ran_no_test && !ending->has_exit_code,
               "no closing report at the end and no exit code");
    add_remark(&out, !out.size, "nothing recognised and no exit code");
    if (ending->has_exit_code && ending->exit_code) {
        buffer_printf(&out, " (exit code %d)", ending->exit_code);
    }
    add_remark(&out, judgement->log->warning.message[0], judgement->log->warning.message);
    const char *summary = copy_printable(judgement->arena, buffer_span(&out));
    judgement->arena->failed |= out.failed;
    buffer_free(&out);
    return summary;
}

/* A failed test that is only named has lost its reason, and so its usual fingerprint. */
static bool lacks_a_reason(const struct judgement *judgement) {
    for (size_t i = 0; i < judgement->count; i++) {
        if (!(judgement->chosen[i]->mentions & (1U << MENTION_NONE | 1U << MENTION_DETAIL))) {
            return true;
        }
    }
    return false;
}

static void conclude(struct judgement *judgement) {
    struct report *report = judgement->report;
    struct totals totals = add_up(judgement);
    report->is_recognised |= judgement->count > 0 || judgement->log->run_failed;
    const struct log *log = judgement->log;
    bool is_doubtful = totals.is_unfinished || totals.ran_no_test || log->skipped_regex;
    bool has_closing_report =
        (log->closer || log->paused) && !is_doubtful && !has_late_complaint(judgement);
    if (judgement->errors) {
        report->verdict = VERDICT_FAILED;
    } else if (!log->unreadable && (judgement->ending->has_exit_code || has_closing_report)) {
        report->verdict = VERDICT_PASSED;
    }
    report->is_complete = !is_doubtful && !lacks_a_reason(judgement) && !totals.is_partial &&
                          !log->is_cut && !log->unreadable && !judgement->ending->fault &&
                          !report->omitted;
    report->ran_no_test = totals.ran_no_test;
    report->is_silent = !log->text_lines;
    report->summary = summarize(judgement, &totals);
}

int log_judge(struct log *log, const struct ending *ending, struct span tail,
              struct classifier *classifier, struct report *report, struct error *error) {
    struct arena *arena = log->arena;
    size_t most = log->catalog->count + 1;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        most += log->findings.lists[kind].count;
    }
    struct judgement judgement = {.log = log, .ending = ending, .arena = arena, .report = report};
    judgement.chosen = arena_alloc(arena, most * sizeof(struct finding *));
    struct diagnostic *diagnostics = arena_alloc(arena, most * sizeof *diagnostics);
    if (!judgement.chosen || !diagnostics) {
        return error_no_memory(error);
    }
    choose_findings(&judgement);
    for (; report->count < judgement.count; report->count++) {
        diagnostics[report->count] = diagnostic_of(arena, judgement.chosen[report->count]);
    }
    explain_failures(&judgement, diagnostics, tail);
    report->diagnostics = diagnostics;

    /* A custom rule may be written for a configured evaluator's name. */
    bool is_custom = strcmp(report->evaluator, "auto") != 0 &&
                     !catalog_find(log->catalog, span_of(report->evaluator));
    int code = SQLITE_OK;
    for (size_t i = 0; i < report->count && code == SQLITE_OK && !arena->failed; i++) {
        const char *evaluator = is_custom ? report->evaluator : diagnostics[i].evaluator;
        code = name_diagnostic(&diagnostics[i], classifier, evaluator, arena, error);
    }
    struct error warning = classifier_take_warning(classifier);
    log->warning = log->skipped_regex ? log->warning : warning;
    conclude(&judgement);
    return arena->failed ? error_no_memory(error) : code;
}
