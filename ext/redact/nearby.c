/* Secrets that no syntax ties to their name: "the password is ...", ENV API_KEY ..., a name and a
 * value in two fields or two arguments. The name proves little there, so the value must look like
 * a generator's work. That is rare, so it is tested first and the name is sought backwards. */
#include "redact/named.h"

#include "base/sqlite.h"

enum { MOST_FILLERS = 3, HEX_KEY_SIZE = 32 };

static struct span key_characters(struct span text) {
    size_t size = 0;
    while (size < text.size &&
           (is_token_char(text.data[size]) || text.data[size] == '/' || text.data[size] == '+')) {
        size++;
    }
    while (size && text.data[size - 1] == '.') { /* ends the sentence */
        size--;
    }
    return span_head(text, size);
}

/* Names change between small letters, capitals and digits once a word, and keys far more often. */
static bool looks_generated(struct span text) {
    size_t changes = 0;
    for (size_t i = 1; i < text.size; i++) {
        char left = text.data[i - 1];
        char right = text.data[i];
        changes += ascii_is_alnum(left) && ascii_is_alnum(right) &&
                   (ascii_is_digit(left) != ascii_is_digit(right) ||
                    (ascii_is_lower(left) && ascii_is_upper(right)));
    }
    return changes * 4 > text.size && has_any(text, ascii_is_digit);
}

/* Takes the last word off the text, with the punctuation and blanks after it. */
static struct span take_last_word(struct span *text) {
    size_t end = text->size;
    while (end && text->size - end < LONGEST_GAP && !ascii_is_alnum(text->data[end - 1])) {
        end--;
    }
    size_t start = end;
    while (start && end - start < LONGEST_NAME && is_token_char(text->data[start - 1])) {
        start--;
    }
    struct span word = span_from(span_head(*text, end), start);
    *text = span_head(*text, start);
    return word;
}

static enum name_kind kind_before(struct span before) {
    static const char *const fillers[] = {"is",  "was",    "to",       "value", "provided",
                                          "str", "string", "optional", "quot",  "basic"};
    static const char *const vague[] = {"key", "keys", "pass", "sig", "secrets", "requirepass"};
    struct span name = take_last_word(&before);
    for (int i = 0; i < MOST_FILLERS && is_word_of(name, fillers, COUNT_OF(fillers)); i++) {
        name = take_last_word(&before);
    }
    if (span_is_ignoring_case(name, "key") &&
        span_is_ignoring_case(take_last_word(&before), "api")) {
        return NAME_SECRET;
    }
    enum name_kind kind = kind_of(name);
    bool is_vague = is_word_of(name, vague, COUNT_OF(vague)) || span_ends(name, "_key") ||
                    span_ends(name, "Key");
    return kind == NAME_ORDINARY && is_vague ? NAME_DOUBTFUL : kind;
}

struct span find_secret_near_name(struct span text, struct span word) {
    struct span before = span_head(text, (size_t)(word.data - text.data));
    if (!before.size || is_token_char(word.data[-1]) || word.data[-1] == '/' ||
        word.data[-1] == '+') {
        return (struct span){0};
    }
    struct span rest = span_from(text, before.size);
    struct span value = key_characters(span_head(rest, VALUE_SAMPLE));
    if (value.size < SHORTEST_TOKEN || !looks_generated(value)) {
        return (struct span){0};
    }
    enum name_kind kind = kind_before(before);
    /* Commit hashes and UUIDs keep to one case. */
    bool is_secret = has_any(value, ascii_is_upper) && has_any(value, ascii_is_lower)
                         ? kind != NAME_ORDINARY
                         : kind == NAME_SECRET && value.size == HEX_KEY_SIZE;
    return is_secret ? key_characters(rest) : (struct span){0};
}
