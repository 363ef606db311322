/* Where a step looks: its folder and its selection. */
#include "incidents/folders.h"
#include "incidents/sighting.h"

static bool is_source_folder(struct span name) {
    return list_has("src test tests __tests__ spec lib examples benches", ' ', name);
}

/* Whether a printed path is certainly outside a subfolder. Tools print paths from the package that
 * they find, so "src/lib.rs" could belong to any subfolder, but "api/src/lib.rs" only to api. */
static bool lies_elsewhere(struct span subfolder, struct span printed_path) {
    struct span rest = printed_path;
    struct span top = span_take_until(&rest, '/');
    if (!rest.size || !top.size || span_is(top, "..") || folder_holds(subfolder, printed_path)) {
        return false;
    }
    return !is_source_folder(top) || is_source_folder(span_take_until(&subfolder, '/'));
}

static bool reaches_folder(struct span folder, const struct sighting *sighting, const char *path) {
    struct span seen_in = span_of(sighting->directory);
    if (folder_covers(folder, seen_in)) {
        return true;
    }
    if (!folder_covers(seen_in, folder)) {
        return false;
    }
    size_t shared = seen_in.size ? seen_in.size + 1 : 0;
    return !folder_holds(seen_in, span_of(path)) ||
           !lies_elsewhere(span_from(folder, shared), span_from(span_of(path), shared));
}

static bool take_choice(struct span *selection, enum choice kind, struct span *choice) {
    while (selection->size) {
        *choice = span_take_until(selection, '\n');
        if (choice->size && choice->data[0] == (char)kind) {
            return true;
        }
    }
    return false;
}

/* Whether every choice of this kind in `some` is in `all` too. */
static bool are_among(enum choice kind, const char *some, const char *all) {
    struct span choice;
    for (struct span rest = span_of(some); take_choice(&rest, kind, &choice);) {
        if (!list_has(all, '\n', choice)) {
            return false;
        }
    }
    return true;
}

static bool has_choice(enum choice kind, const char *selection) {
    return !are_among(kind, selection, "");
}

/* What a selection may name. Absent text is "". */
struct target {
    struct span path;
    struct span test;
};

/* A chosen path may go on to name a test, as in tests/test_a.py::TestB::test_c[1]. */
static bool path_names(struct span chosen, struct target target) {
    size_t colons = span_find(chosen, "::");
    if (colons == SPAN_NOT_FOUND) {
        chosen.size -= span_ends(chosen, "/...") ? strlen("/...") : 0;
        return target.path.size && folder_holds(chosen, target.path);
    }
    struct span test = span_from(chosen, colons + strlen("::"));
    struct span rest = span_from(target.test, test.size);
    /* The error may have been raised outside the test's own file. */
    bool is_in_other_test_file =
        span_has(target.path, "test") && !span_same(span_head(chosen, colons), target.path);
    return !is_in_other_test_file && span_same(span_head(target.test, test.size), test) &&
           (!rest.size || span_starts(rest, "::") || span_starts(rest, "["));
}

static bool is_part_of_name(struct span part, struct target target) {
    for (struct span rest = target.test; rest.size; rest = span_from(rest, 1)) {
        if (span_same(span_head(rest, part.size), part)) {
            return true;
        }
    }
    return false;
}

/* The step chose nothing of this kind, all that the sighting's run chose, or the target. */
static bool includes(enum choice kind, const char *ours, const char *theirs, struct target target) {
    if (!has_choice(kind, ours) || (has_choice(kind, theirs) && are_among(kind, theirs, ours))) {
        return true;
    }
    struct span choice;
    for (struct span rest = span_of(ours); take_choice(&rest, kind, &choice);) {
        if ((kind == CHOICE_PATH ? path_names : is_part_of_name)(span_from(choice, 1), target)) {
            return true;
        }
    }
    return false;
}

bool step_narrows(const struct step *step, const struct step *earlier) {
    return step->skips_tests > earlier->skips_tests ||
           !are_among(CHOICE_NARROWING, step->selection, earlier->selection) ||
           !are_among(CHOICE_TEST_NAME, step->selection, earlier->selection);
}

bool step_reaches(struct arena *arena, const char *checkout, const struct step *step,
                  const struct sighting *sighting) {
    const char *file = sighting->file;
    const char *path = *file ? folder_follow(arena, checkout, sighting->directory, file) : "";
    struct target target = {span_of(path), span_of(sighting->test)};
    const char *ours = step->selection;
    const char *theirs = sighting->selection;
    bool precedes_tests = !sighting->is_of_test && sighting->stage < STAGE_TESTS;
    return reaches_folder(span_of(step->directory), sighting, path) &&
           are_among(CHOICE_NARROWING, ours, theirs) && are_among(CHOICE_WIDENING, theirs, ours) &&
           are_among(CHOICE_REPLACING, ours, theirs) && are_among(CHOICE_REPLACING, theirs, ours) &&
           includes(CHOICE_PATH, ours, theirs, target) &&
           (precedes_tests || includes(CHOICE_TEST_NAME, ours, theirs, target));
}
