#include "parse/data/tally.h"

#include "parse/scan.h"

#include <strings.h>

enum { MOST_TOKENS = 64, MOST_STRANGE_WORDS = 3, LONGEST_REACH = 3 };

enum kind {
    /* Words that say what a number counts. Of several, the first here decides. */
    HARMLESS,
    FAILURE,
    ERROR,
    FINDING,
    WARNING,
    PASS,
    TESTS,
    THINGS,
    /* Other words */
    FILLER,
    DOUBT, /* a line with one is no pass */
    STRANGE,
    NUMBER,
    COLON,
    BREAK,
};

static const char *const vocabulary[STRANGE] = {
    [HARMLESS] = "skip skipped pending todo ignored filtered disabled expected known allowed "
                 "suppressed fixed corrected xfail xfailed deselected cached changed rescued flaky "
                 "omission notification info information note hint measured ",
    [FAILURE] = "fail failed failing failure errored crashed crashing broken undefined ambiguous "
                "unreachable aborted errors ",
    [ERROR] = "error ", /* whose number may be a code */
    [FINDING] = "violation offense problem issue finding diagnostic vulnerability vulnerabilities "
                "timeout timed cancelled canceled unexpected unexpectedly invalid ",
    [WARNING] = "warning ",
    [PASS] = "pass passes passed passing ok succeeded success successes successful kept ",
    [TESTS] = "test tested spec example scenario case run ",
    [THINGS] = "total assertion check file suite step ",
    [FILLER] = "and of out with found detected generated occurred ran executed finished "
               "completed summary result number all were was second ms s syntax type lint parse ",
    [DOUBT] = "but not expect expecting should if retrying interrupted stopped killed incomplete ",
};

struct token {
    enum kind kind;
    int number;
    int whole; /* the 3 of "2/3", or the 100 of a percentage */
};

struct counts {
    int64_t of[STRANGE + 1];
    bool has[STRANGE + 1];
    int numbers, strange_words;
    int bare_failures; /* words of failure with no number, as in "FAILED - 3 passed" */
    bool is_doubtful;
    bool is_weak; /* a number may count nothing, as in "Step 2 passed" and "Error 404" */
};

static enum kind kind_of(struct span word) {
    struct span singular = word;
    singular.size -= ascii_to_lower(word.data[word.size - 1]) == 's';
    for (enum kind kind = 0; kind < STRANGE; kind++) {
        for (const char *known = vocabulary[kind]; *known; known = strchr(known, ' ') + 1) {
            size_t size = strcspn(known, " ");
            if ((size == word.size || size == singular.size) &&
                strncasecmp(known, word.data, (int)size) == 0) {
                return kind;
            }
        }
    }
    return STRANGE;
}

/* A word goes on through the marks of a path, a time or a version. */
static struct span take_word(struct span *text) {
    size_t size = 0;
    for (; size < text->size; size++) {
        const char *at = text->data + size;
        bool joins = size + 1 < text->size && ascii_is_alnum(at[1]) &&
                     (strchr("._-/", *at) || (*at == ':' && ascii_is_digit(at[-1])));
        if (!ascii_is_alnum(*at) && !joins) {
            break;
        }
    }
    struct span word = span_head(*text, size);
    *text = span_from(*text, size);
    span_take(text, "(s)");
    return word;
}

static struct token take_token(struct span *text) {
    struct token token = {0};
    if (!ascii_is_alnum(text->data[0])) {
        token.kind = strchr(":=", text->data[0]) ? COLON : BREAK;
        *text = span_from(*text, 1);
        return token;
    }
    struct span word = take_word(text);
    if (!span_take_int(&word, &token.number)) {
        token.kind = span_is(word, "no") ? NUMBER : span_is(word, "in") ? BREAK : kind_of(word);
        return token;
    }
    if (take_any(text, LIST(" out of ", " of ", " / "))) {
        span_take_int(text, &token.whole);
    } else if (span_take(&word, "/")) {
        span_take_int(&word, &token.whole);
    } else if (span_take(text, "%")) {
        token.whole = 100;
    }
    token.kind = word.size ? FILLER : NUMBER; /* such as "0.3s" */
    return token;
}

/* In "Passed 2 Failed 1" the last label has a number after it, and in "2 passed 1 failed" not. */
static bool has_labels_first(const struct token *phrase, int size) {
    int at = size - 1;
    while (at >= 0 && phrase[at].kind >= FILLER) {
        at--;
    }
    if (at + 2 < size && phrase[at + 2].kind == COLON) { /* "Errors found: 0" */
        at++;
    }
    at += at + 1 < size && phrase[at + 1].kind == COLON;
    return at + 1 < size && phrase[at + 1].kind == NUMBER;
}

/* What the number at `at` counts, by the words on one side of it. */
static enum kind label_of(const struct token *phrase, int size, int at, int step) {
    enum kind label = STRANGE;
    at += step;
    at -= step < 0 && at >= 0 && phrase[at].kind == COLON;
    for (int reach = 0; reach < LONGEST_REACH && at >= 0 && at < size; reach++, at += step) {
        enum kind kind = phrase[at].kind;
        if (kind >= NUMBER) {
            break;
        }
        label = kind < label ? kind : label;
    }
    return label;
}

static void count_phrase(struct counts *counts, const struct token *phrase, int size) {
    int step = has_labels_first(phrase, size) ? -1 : 1;
    for (int at = 0; at < size; at++) {
        const struct token *token = &phrase[at];
        bool is_heading = at + 1 < size && phrase[at + 1].kind == COLON;
        counts->strange_words += token->kind == STRANGE && !is_heading;
        counts->is_doubtful |= token->kind == DOUBT;
        counts->bare_failures += token->kind == FAILURE;
        if (token->kind == NUMBER) {
            enum kind label = label_of(phrase, size, at, step);
            bool follows_word = at && phrase[at - 1].kind < NUMBER && phrase[at - 1].kind != FILLER;
            counts->is_weak |=
                step > 0 ? follows_word && !counts->numbers : label != FAILURE && token->number;
            counts->numbers++;
            counts->bare_failures -= label == FAILURE;
            counts->of[label] += token->number;
            counts->has[label] = true;
            counts->is_doubtful |= label == PASS && token->number < token->whole;
        }
    }
}

static enum tally_meaning meaning_of(const struct counts *counts) {
    bool counts_failures = counts->has[FAILURE] || counts->has[ERROR];
    bool is_paired = counts_failures && counts->has[PASS];
    if (counts->strange_words > MOST_STRANGE_WORDS * (1 + is_paired) ||
        (counts->is_weak && counts->numbers == 1)) {
        return TALLY_NONE;
    }
    if (counts->of[FAILURE] || counts->of[ERROR]) {
        return is_paired || !counts->strange_words ? TALLY_FAILED : TALLY_SUSPECT;
    }
    if (counts->of[FINDING]) {
        return counts->has[WARNING] || counts->strange_words > 1 ? TALLY_NONE : TALLY_SUSPECT;
    }
    if (counts->is_doubtful || (counts->bare_failures > 0 && !counts->has[HARMLESS])) {
        return TALLY_NONE;
    }
    if (counts->has[PASS]) {
        bool is_all = is_paired || (!counts->of[STRANGE] && counts->strange_words <= 1);
        return counts->of[PASS] && is_all ? TALLY_PASSED : TALLY_NONE;
    }
    bool is_clean = (counts_failures || counts->has[FINDING]) && !counts->of[WARNING] &&
                    (counts->of[TESTS] || !counts->has[TESTS]);
    return is_clean ? TALLY_PASSED : TALLY_NONE;
}

struct tally tally_read(struct span line) {
    struct counts counts = {0};
    struct token phrase[MOST_TOKENS];
    int size = 0;
    for (line = span_trim_start(line); line.size; line = span_trim_start(line)) {
        if (size == MOST_TOKENS) {
            return (struct tally){0};
        }
        phrase[size] = take_token(&line);
        if (phrase[size++].kind == BREAK) {
            count_phrase(&counts, phrase, size - 1);
            size = 0;
        }
    }
    count_phrase(&counts, phrase, size);
    int64_t passed = counts.has[PASS] ? counts.of[PASS] : counts.has[FAILURE] * counts.of[TESTS];
    return (struct tally){meaning_of(&counts), bounded_count((int)(passed % INT32_MAX))};
}
