#include "classify/volatile.h"

#include "base/sqlite.h"
#include "classify/scan.h"

enum { FIRST_EPHEMERAL_PORT = 32768, LAST_PORT = 65535 };

static bool take_number(struct span *text) {
    if (!take_digits(text)) {
        return false;
    }
    if (take_shape(text, ".9") || take_shape(text, ",999")) {
        take_digits(text);
    }
    return true;
}

/* A time of day, with or without its date. A date alone is more often a value under test. */
static bool take_timestamp(struct span *text) {
    struct span rest = *text;
    (void)(take_shape(&rest, "9999-99-99T") || take_shape(&rest, "9999-99-99 ") ||
           take_shape(&rest, "9999/99/99 "));
    if (!take_shape(&rest, "99:99:99") && !take_shape(&rest, "9:99:99") &&
        !take_shape(&rest, "99-99-99Z") && !take_shape(&rest, "99_99_99")) {
        return false;
    }
    if (take_shape(&rest, ".9") || take_shape(&rest, ",9") || take_shape(&rest, "_9")) {
        take_digits(&rest);
    }
    (void)(span_take(&rest, "Z") || take_shape(&rest, "+99:99") || take_shape(&rest, "-99:99"));
    *text = rest;
    return true;
}

/* "12ms", "1.5 seconds" or "1m30s". */
static bool take_duration(struct span *text) {
    static const char *const units[] = {
        "ns",  "us",   "ms",     "s",       "sec",    "secs", "second",      "seconds",
        "min", "mins", "minute", "minutes", "millis", "msec", "millisecond", "milliseconds",
    };
    struct span rest = *text;
    while (take_number(&rest)) {
        if (rest.size > 1 && (rest.data[0] == 'h' || rest.data[0] == 'm') &&
            ascii_is_digit(rest.data[1])) {
            rest = span_from(rest, 1);
            continue;
        }
        span_take(&rest, " ");
        (void)(span_take(&rest, "µ") || span_take(&rest, "μ"));
        struct span unit = span_head(rest, run_of(rest, ascii_is_alnum));
        if (!is_one_of(unit, units, COUNT_OF(units))) {
            return false;
        }
        *text = span_from(rest, unit.size);
        return true;
    }
    return false;
}

/* Whether a number after this word says where or in which process, rather than what. */
static bool names_a_place(struct span word) {
    static const char *const words[] = {
        "line",   "lines", "lineno",  "column",  "col",    "char",      "position",  "offset",
        "pid",    "ppid",  "tid",     "process", "thread", "threadid",  "goroutine", "lwp",
        "worker", "seed",  "attempt", "fd",      "build",  "anonymous",
    };
    return is_one_of(word, words, COUNT_OF(words));
}

/* Whether the text is what follows the number in "3 errors" or "2 tests failed". */
static bool follows_count(struct span after) {
    static const char *const words[] = {
        "errors",   "warnings", "problems", "failures", "issues", "violations", "vulnerabilities",
        "offenses", "failed",   "failing",  "passed",   "tests",  "files",      "previous",
        "error",    "warning",  "problem",  "failure",  "issue",  "more",       "others",
    };
    return span_take(&after, " ") &&
           is_one_of(span_head(after, run_of(after, ascii_is_alnum)), words, COUNT_OF(words));
}

/* Any plural makes a count of a number that opens a clause, as in "3 migrations are pending".
 * Elsewhere the number may be the point: "takes 2 arguments". */
static bool opens_with_count(struct span before, struct span after) {
    bool opens = !before.size || span_ends(before, ": ") || span_ends(before, "Found ") ||
                 span_ends(before, " have ");
    size_t size = span_take(&after, " ") ? run_of(after, ascii_is_alnum) : 0;
    return opens && size > strlen("was") && after.data[size - 1] == 's';
}

/* A count with its noun, which changes between singular and plural. */
static size_t count_size(struct span before, struct span text) {
    struct span rest = text;
    bool stands_alone = !before.size || span_ends(before, " ") || span_ends(before, "(");
    if (!stands_alone || !take_digits(&rest) ||
        !(follows_count(rest) || opens_with_count(before, rest))) {
        return 0;
    }
    span_take(&rest, " previous");
    span_take(&rest, " ");
    return text.size - rest.size + run_of(rest, ascii_is_alnum);
}

bool has_count(struct span text) {
    for (size_t at = 0; at < text.size; at++) {
        if (count_size(span_head(text, at), span_from(text, at))) {
            return true;
        }
    }
    return false;
}

static bool is_volatile_number(struct span before, struct span digits, struct span after,
                               struct span previous) {
    int value = 0;
    struct span number = digits;
    bool is_port = span_take_int(&number, &value) && value >= FIRST_EPHEMERAL_PORT &&
                   value <= LAST_PORT &&
                   (span_ends(before, ":") || span_is_ignoring_case(previous, "port") ||
                    span_ends(before, ".1', ") || span_ends(before, "host', "));
    bool is_clock = (digits.size == 10 || digits.size == 13 || digits.size == 19) &&
                    digits.data[0] == '1' && digits.data[1] >= '5';
    bool is_process = (span_ends(before, "==") && span_starts(after, "==")) ||
                      span_ends(before, "(node:") ||
                      (span_ends(before, "' (") && span_starts(after, ")"));
    bool is_near = previous.size && before.data + before.size - previous.data <=
                                        (ptrdiff_t)(previous.size + strlen(": '"));
    bool is_object_id = digits.size >= 9 && (span_is(previous, "id") || span_is(previous, "at"));
    return is_port || is_clock || is_process || is_object_id ||
           (is_near && names_a_place(previous));
}

/* An address, an object's hash or a digest. */
static bool is_volatile_hex(struct span before, struct span word, struct span previous,
                            bool is_assertion) {
    bool has_prefix = span_take(&word, "0x");
    if (!word.size || run_of(word, is_hex) != word.size) {
        return false;
    }
    if (has_prefix) {
        return word.size > 8 || span_is(previous, "at") || span_ends(before, "+") ||
               (!is_assertion && (word.size >= 6 || span_is(previous, "pc")));
    }
    bool is_mixed =
        run_of(word, ascii_is_digit) < word.size && run_of(word, ascii_is_alpha) < word.size;
    return (span_ends(before, "@") && word.size >= 6) ||
           (is_mixed && word.size >= 12 && !is_assertion);
}

struct stretch volatile_value_at(struct span text, size_t at, struct span previous,
                                 bool is_assertion) {
    struct span before = span_head(text, at);
    struct span start = span_head(span_from(text, at), LONGEST_VALUE);
    struct span rest = start;
    struct span word = span_head(start, run_of(start, ascii_is_alnum));
    bool is_quoted = span_ends(before, "'") || span_ends(before, "\"");
    bool is_compared = is_assertion && is_quoted;
    bool has_date = word.size == strlen("2026");
    if (take_shape(&rest, "ffffffff-ffff-ffff-ffff-ffffffffffff") ||
        ((has_date || !is_compared) && take_timestamp(&rest)) ||
        (!is_compared && take_duration(&rest))) {
        return (struct stretch){.size = start.size - rest.size};
    }
    size_t count = is_assertion ? 0 : count_size(before, start);
    if (count) {
        return (struct stretch){.size = count};
    }
    bool is_number = word.size && run_of(word, ascii_is_digit) == word.size;
    if (is_number && is_volatile_number(before, word, span_from(start, word.size), previous)) {
        take_number(&rest);
        if (take_shape(&rest, ":9")) { /* a column */
            take_digits(&rest);
        }
        return (struct stretch){.size = start.size - rest.size};
    }
    struct span position = start;
    if (is_number && span_ends(before, "(") && take_digits(&position) &&
        span_take(&position, ":") && take_digits(&position) && span_starts(position, ")")) {
        return (struct stretch){.size = start.size - position.size};
    }
    bool is_thread = span_is_ignoring_case(previous, "thread") && word.size > 1 &&
                     word.data[0] == 'T' && ascii_is_digit(word.data[1]);
    bool is_volatile = is_thread || is_volatile_hex(before, word, previous, is_assertion);
    return (struct stretch){.size = is_volatile ? word.size : 0};
}
