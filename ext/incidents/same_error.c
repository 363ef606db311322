#include "incidents/same_error.h"

#include "classify/fingerprint.h"
#include "incidents/tokens.h"

/* Counts up to two words that say more than "Step 3 failed" does. */
static size_t count_telling_words(struct span message) {
    static const char empty_words[] =
        "error errors err fatal fail fails failed failure failures exception exit exited code "
        "status with the a an has have was is in all assertionerror expect expected received tobe "
        "toequal tostrictequal tocontain true false not";
    size_t count = 0;
    for (struct span word; count < 2 && take_token(&message, &word);) {
        count += !ascii_is_digit(*word.data) && !has_listed_token(word, empty_words);
    }
    return count;
}

bool error_states_cause(const struct diagnostic *error) {
    return !error->is_warning && !error->is_vague && !error_is_partial(error) &&
           count_telling_words(span_of(error->message)) > 1;
}

/* The name without the parameters of test_a[1], or the subtest of TestA/one. */
static struct span test_function(const char *test) {
    struct span name = span_of(test);
    bool is_go = span_starts(name, "Test") && !span_has(name, "::");
    return span_take_until(&name, is_go ? '/' : '[');
}

/* Stored paths start at the checkout, and printed ones may not. */
static bool same_file(const char *known, const char *printed) {
    return known && printed
               ? span_ends(span_of(known), printed) || span_ends(span_of(printed), known)
               : known == printed;
}

static bool is_assertion(const struct diagnostic *error) {
    return error_is_assertion(
        &(struct error_facts){error->evaluator, error->message, error->code, error->test});
}

static bool could_be_start_of(const struct diagnostic *partial, const char *message) {
    struct span start = span_of(partial->is_name_only ? "" : partial->message);
    start.size -= span_ends(start, "...") ? strlen("...") : 0;
    struct span whole = span_of(message);
    /* pytest's summary names the class of a bare assertion, and its traceback does not. */
    return span_same(span_head(whole, start.size), start) ||
           (span_starts(whole, "assert ") &&
            span_same(span_head(span_of("AssertionError: "), start.size), start));
}

bool same_error(const struct diagnostic *known, bool spans_tests, const struct diagnostic *error) {
    if (!error->is_cut && strcmp(known->fingerprint, error->fingerprint) == 0) {
        return true;
    }
    if (!known->test || !error->test || strcmp(known->evaluator, error->evaluator) != 0) {
        return false;
    }
    bool is_same_test = span_same(test_function(known->test), test_function(error->test));
    if (error_is_partial(error) || error_is_partial(known)) {
        return is_same_test || (spans_tests && !error_is_partial(known) &&
                                could_be_start_of(error, known->message));
    }
    bool is_same_place =
        known->line && known->line == error->line && strcmp(known->message, error->message) == 0;
    return (is_same_test || is_same_place) && same_file(known->file, error->file) &&
           is_assertion(known) && is_assertion(error);
}
