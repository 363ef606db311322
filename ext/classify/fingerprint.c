/* A fingerprint is a hash of an error's code, class and text, less all that varies between runs.
 * A message that says nothing by itself, as a failed assertion does, also takes its test's name. */
#include "classify/fingerprint.h"

#include "classify/message.h"
#include "classify/volatile.h"

enum { VOLATILE_MARK = 1, FIELD_MARK = 2, MOST_BYTES_JUDGED = 400, MOST_VAGUE_WORDS = 2 };

/* FNV-1a, fed a byte at a time so that the cleaned text need not be stored. */
static uint64_t mix(uint64_t hash, char byte) {
    return (hash ^ (unsigned char)byte) * 0x100000001b3U;
}

static uint64_t mix_bytes(uint64_t hash, struct span bytes) {
    for (size_t i = 0; i < bytes.size; i++) {
        hash = mix(hash, bytes.data[i]);
    }
    return hash;
}

static size_t end_of_run(struct span text, size_t at, bool (*belongs)(char)) {
    while (at < text.size && belongs(text.data[at])) {
        at++;
    }
    return at;
}

/* The stretch of the path at `at`, if it is volatile. `*end` is set to where the path ends. */
static struct stretch path_at(struct span text, size_t at, size_t *end) {
    bool has_drive =
        ascii_is_upper(text.data[at]) &&
        (span_starts(span_from(text, at + 1), ":\\") || span_starts(span_from(text, at + 1), ":/"));
    size_t start = has_drive ? at + strlen("C:") : at;
    *end = end_of_run(text, start, is_path_char);
    struct span path = {text.data + start, *end - start};
    while (span_ends(path, ".")) { /* ends the sentence */
        path.size--;
    }
    struct stretch stretch = volatile_path(path, span_from(text, start + path.size));
    stretch.size += stretch.size ? start - at : 0;
    return stretch;
}

static uint64_t mix_text(uint64_t hash, struct span text, bool is_assertion) {
    struct span previous = {0};
    size_t path_end = 0;
    for (size_t at = 0; at < text.size;) {
        char c = text.data[at];
        struct stretch stretch = {0};
        if (at >= path_end && is_path_char(c)) {
            stretch = path_at(text, at, &path_end);
        }
        if (!stretch.size && ascii_is_alnum(c)) {
            stretch = volatile_value_at(text, at, previous, is_assertion);
        }
        if (stretch.size) {
            hash = mix_bytes(mix(hash, VOLATILE_MARK), stretch.kept);
            at += stretch.size;
        } else if (ascii_is_alnum(c)) {
            previous = (struct span){text.data + at, end_of_run(text, at, ascii_is_alnum) - at};
            hash = mix_bytes(hash, previous);
            at += previous.size;
        } else if (ascii_is_space(c)) {
            hash = mix(hash, ' ');
            at = end_of_run(text, at, ascii_is_space);
        } else if (span_starts(span_from(text, at), "‘") || span_starts(span_from(text, at), "’")) {
            hash = mix(hash, '\''); /* gcc's quotes follow the locale */
            at += strlen("‘");
        } else {
            hash = mix(hash, c);
            at++;
        }
    }
    return mix(hash, FIELD_MARK);
}

static bool has_any(struct span text, const char *const *phrases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (span_has(text, phrases[i])) {
            return true;
        }
    }
    return false;
}

static bool is_assertion_class(struct span exception) {
    struct span name = exception_name(exception);
    return span_has(name, "Assertion") || span_is(name, "ComparisonFailure") ||
           span_is(name, "MultipleFailuresError");
}

/* `text` is in lower case. */
static bool is_assertion(const struct message *message, struct span text) {
    static const char *const phrases[] = {
        "assertion", "expect(",    "expected:",    "expected :",  "not equal",     "did not raise",
        "want ",     "want:",      "wanted ",      "(-want",      "did not panic", "error trace:",
        "snapshot",  "should be ", "should have ", "should not ",
    };
    static const char *const outcomes[] = {"got", "but ", "actual", "received", " to ", "found"};
    if (is_assertion_class(message->exception) || span_is(message->code, "ERR_ASSERTION")) {
        return true;
    }
    if ((message->exception.size && !exception_is_generic(message->exception)) ||
        span_starts(text, "called `")) {
        return false;
    }
    return span_starts(text, "assert") || has_any(text, phrases, COUNT_OF(phrases)) ||
           (span_has(text, "expected ") && has_any(text, outcomes, COUNT_OF(outcomes)));
}

static size_t count_words(struct span text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += ascii_is_alnum(text.data[i]) && (i == 0 || !ascii_is_alnum(text.data[i - 1]));
    }
    return count;
}

/* Whether the message could come from any test, whatever is wrong with it. */
static bool is_vague(const struct message *message, struct span text) {
    static const char *const phrases[] = {
        "test failed",     "test timed out",      "exceeded timeout",         "timeout >",
        "not implemented", "not yet implemented", "entered unreachable code", "exit status",
    };
    bool is_named = message->exception.size && !exception_is_generic(message->exception);
    return is_named
               ? text.size == 0
               : count_words(text) <= MOST_VAGUE_WORDS || has_any(text, phrases, COUNT_OF(phrases));
}

static struct span lower_start(struct span text, char lower[MOST_BYTES_JUDGED]) {
    text = span_head(text, MOST_BYTES_JUDGED);
    for (size_t i = 0; i < text.size; i++) {
        lower[i] = ascii_to_lower(text.data[i]);
    }
    return (struct span){lower, text.size};
}

bool error_is_assertion(const struct error_facts *facts) {
    struct message message = message_parse(facts);
    char lower[MOST_BYTES_JUDGED];
    return is_assertion(&message, lower_start(message.text, lower));
}

void fingerprint_of(const struct error_facts *facts, char fingerprint[FINGERPRINT_SIZE]) {
    struct message message = message_parse(facts);
    char lower[MOST_BYTES_JUDGED];
    struct span judged = lower_start(message.text, lower);
    bool asserts = is_assertion(&message, judged);

    uint64_t hash = span_hash(span_of(""));
    struct span code = code_name(message.code);
    for (size_t i = 0; i < code.size; i++) {
        hash = mix(hash, code_fold(code.data[i]));
    }
    hash = mix(hash, FIELD_MARK);
    if (!asserts) { /* pytest prints the class of a failed assertion in some styles only */
        hash = mix_bytes(hash, exception_name(message.exception));
    }
    hash = mix_text(mix(hash, FIELD_MARK), message.text, asserts);
    if (asserts || is_vague(&message, judged)) {
        hash = mix_text(hash, facts->test ? span_of(facts->test) : message.thread, true);
    }
    for (int i = FINGERPRINT_SIZE - 2; i >= 0; i--, hash >>= 4) {
        fingerprint[i] = "0123456789abcdef"[hash & 0xF];
    }
    fingerprint[FINGERPRINT_SIZE - 1] = '\0';
}
