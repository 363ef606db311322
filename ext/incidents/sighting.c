/* What a run proves: which tool it was, and how far it came. */
#include "incidents/sighting.h"

/* From here on, an exit code tells of a time-out, a missing program or a signal. */
enum { FIRST_EXIT_OF_SHELL = 124, LAST_EXIT_OF_SHELL = 165 };

static const struct dev_tool *tool_named(const char *name) {
    const struct dev_tool *tool = dev_tools;
    while (tool->name && strcmp(tool->name, name) != 0) {
        tool++;
    }
    return tool->name ? tool : NULL;
}

/* Whether the tool, run by itself, shows an error that its parser found in a script's output. */
static bool would_find(const struct dev_tool *tool, const struct sighting *sighting) {
    if (tool->is_partial || !tool->parser || strcmp(tool->parser, sighting->evaluator) != 0) {
        return false;
    }
    /* These parsers also read what other tools print: lints, and tracebacks of any program. */
    bool is_shared = list_has("cargo_test go_test python node", ' ', span_of(tool->parser));
    return !is_shared || sighting->is_of_test || *sighting->code == 'E' ||
           (tool->pass_mark && sighting->stage < STAGE_LATE_CHECKS);
}

static bool shows_errors_of(const struct dev_tool *tool, const struct sighting *sighting) {
    return strcmp(tool->name, sighting->tool) == 0 ||
           list_has(tool->includes, ',', span_of(sighting->tool));
}

/* `make test` and `npm test` are taken to run the whole of any tool that is seen to pass in them.
 */
static bool passed_inside(const struct run *run, const struct step *step,
                          const struct sighting *sighting) {
    struct span name = span_of(step->tool);
    if (run->report.verdict != VERDICT_PASSED || !step->known || step->known->parser ||
        !(span_ends(name, " test") || span_ends(name, " check"))) {
        return false;
    }
    for (const struct dev_tool *tool = dev_tools; tool->name; tool++) {
        if (tool->pass_mark && shows_errors_of(tool, sighting) &&
            span_has(run->output, tool->pass_mark)) {
            return true;
        }
    }
    return false;
}

static bool has_passed(const struct run *run, const struct step *step,
                       const struct sighting *sighting) {
    bool needs_tests = sighting->is_of_test || sighting->stage == STAGE_TESTS;
    return !(needs_tests && (run->report.ran_no_test || step->skips_tests)) &&
           !(sighting->is_of_test && run->report.is_silent && step->hides_exit_code) &&
           run_step_passed(run, step);
}

/* Cargo builds a test program from src/, then one for each file in tests/, then the examples in
 * comments, and stops after the first that fails. NULL when the error does not tell which. */
static const char *cargo_program(struct arena *arena, const char *file, const char *test) {
    struct span path = span_of(file);
    size_t in_tests = span_find(path, "tests/");
    size_t in_source = span_find(path, "src/");
    struct buffer name = {0};
    if (span_has(span_of(test), " - ") && in_source != SPAN_NOT_FOUND) {
        buffer_printf(&name, "%.*s\n3", SPAN_FORMAT(span_head(path, in_source)));
    } else if (in_tests < in_source) {
        buffer_printf(&name, "%.*s\n2%s", SPAN_FORMAT(span_head(path, in_tests)), file + in_tests);
    } else if (in_source != SPAN_NOT_FOUND && span_has(span_of(test), "::")) {
        bool is_binary = span_ends(path, "src/main.rs") || span_has(path, "src/bin/");
        buffer_printf(&name, "%.*s\n%d%s", SPAN_FORMAT(span_head(path, in_source)), is_binary,
                      is_binary ? file + in_source : "");
    } else {
        return NULL;
    }
    return arena_take(arena, &name).data;
}

static bool cargo_came_to(struct arena *arena, const struct diagnostic *error,
                          const struct sighting *sighting) {
    const char *reached = cargo_program(arena, error->file, error->test);
    const char *needed = cargo_program(arena, sighting->file, sighting->test);
    if (!reached || !needed) {
        return *sighting->test && span_is(span_of(error->test), sighting->test);
    }
    return strncmp(reached, needed, strcspn(needed, "\n") + 1) == 0 && strcmp(reached, needed) >= 0;
}

/* Whether a failed run came as far as the error, and printed all that it found there. */
static bool failed_no_sooner(struct arena *arena, const struct run *run, const struct step *step,
                             const struct sighting *sighting) {
    int status = run->ending.exit_code;
    if (!run->report.is_complete || step->filter != FILTER_NONE ||
        (status >= FIRST_EXIT_OF_SHELL && status <= LAST_EXIT_OF_SHELL)) {
        return false;
    }
    bool is_test = sighting->stage == STAGE_TESTS;
    bool stops_at_program =
        is_test && !step->goes_on && strcmp(sighting->evaluator, "cargo_test") == 0;
    bool came_to_it = false;
    for (size_t i = 0; i < run->report.count; i++) {
        const struct diagnostic *error = &run->report.diagnostics[i];
        if (error->is_warning) {
            continue;
        }
        bool is_same_test = !error->test || span_is(span_of(error->test), sighting->test);
        if (error->stage < sighting->stage || (sighting->lacks_cause && is_same_test)) {
            return false;
        }
        bool is_alike = strcmp(error->evaluator, sighting->evaluator) == 0 ||
                        step_has_parser(step, error->evaluator);
        if (came_to_it || !is_alike || run_step_of(run, error) != step) {
            continue;
        }
        if (is_test && (step->stops_early || step->skips_tests)) {
            came_to_it = *sighting->test && span_is(span_of(error->test), sighting->test);
        } else {
            came_to_it = !stops_at_program || cargo_came_to(arena, error, sighting);
        }
    }
    return came_to_it;
}

static bool step_shows_gone(struct arena *arena, const char *checkout, const struct run *run,
                            const struct step *step, struct sighting sighting) {
    bool is_same_tool = strcmp(step->tool, sighting.tool) == 0 ||
                        (step->known && shows_errors_of(step->known, &sighting)) ||
                        passed_inside(run, step, &sighting);
    if (!is_same_tool) {
        const struct dev_tool *seen_with = tool_named(sighting.tool);
        if (!step->known || (seen_with && seen_with->parser) ||
            !would_find(step->known, &sighting)) {
            return false;
        }
        sighting.selection = ""; /* a script's arguments mean nothing to the tool */
    }
    return (run->report.verdict == VERDICT_FAILED ? failed_no_sooner(arena, run, step, &sighting)
                                                  : has_passed(run, step, &sighting)) &&
           step_reaches(arena, checkout, step, &sighting);
}

bool run_shows_gone(struct arena *arena, const char *checkout, const struct run *run,
                    const struct sighting *sighting) {
    for (size_t i = 0; i < run->line.count && !run->is_interrupted; i++) {
        if (step_shows_gone(arena, checkout, run, &run->line.steps[i], *sighting)) {
            return true;
        }
    }
    return false;
}
