#include "classify/message.h"

enum { LONGEST_CODE = 100, LONGEST_LOCATION = 400, MOST_PREFIXES = 8 };

static bool is_code_char(char c) {
    return ascii_is_alnum(c) || c == '-' || c == '_' || c == '/' || c == '@';
}

static bool is_class_char(char c) {
    return ascii_is_alnum(c) || c == '_' || c == '.' || c == '$';
}

static struct span leading(struct span text, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < text.size && size < LONGEST_CODE && belongs(text.data[size])) {
        size++;
    }
    return span_head(text, size);
}

bool code_is_numbered(struct span code) {
    size_t letters = leading(code, ascii_is_upper).size;
    size_t digits = leading(span_from(code, letters), ascii_is_digit).size;
    return letters >= 1 && letters <= 5 && digits >= 3 && digits <= 5 &&
           letters + digits == code.size;
}

struct span code_name(struct span code) {
    if (code.size && code.data[0] == '-') {
        (void)(span_take(&code, "-Werror=") || span_take(&code, "-Werror,-W") ||
               span_take(&code, "-W"));
        return span_take_until(&code, '=');
    }
    return code;
}

struct span exception_name(struct span exception) {
    size_t start = exception.size;
    while (start && exception.data[start - 1] != '.' && exception.data[start - 1] != '$') {
        start--;
    }
    return span_from(exception, start);
}

bool exception_is_generic(struct span exception) {
    struct span name = exception_name(exception);
    return span_is(name, "Error") || span_is(name, "Exception") || span_is(name, "RuntimeError") ||
           span_is(name, "RuntimeException") || span_is(name, "BaseException");
}

static bool is_exception(struct span word) {
    struct span name = exception_name(word);
    return name.size && (ascii_is_upper(name.data[0]) || name.data[0] == '_') &&
           (span_ends(name, "Error") || span_ends(name, "Exception") ||
            (name.size > strlen("Warning") && span_ends(name, "Warning")) ||
            span_is(name, "ComparisonFailure"));
}

/* Names such as no-undef, @scope/rule and clippy::ptr_arg. */
static bool is_lint_name(struct span word) {
    bool has_mark = false;
    for (size_t i = 0; i < word.size; i++) {
        char c = word.data[i];
        if (!is_code_char(c) && c != ':') {
            return false;
        }
        has_mark = has_mark || !ascii_is_alnum(c);
    }
    return word.size >= 4 && (ascii_is_lower(word.data[0]) || word.data[0] == '@') && has_mark;
}

/* Whether a word could hardly be anything but the name of a lint. */
static bool is_surely_lint(struct span word) {
    return is_lint_name(word) &&
           (span_starts(word, "no-") || span_starts(word, "prefer-") ||
            span_starts(word, "clippy::") || span_starts(word, "@typescript-eslint/") ||
            span_starts(word, "react/") || span_starts(word, "react-hooks/"));
}

/* Steps over "file:12:5: ", "file(12,5): " or "file:12:5 - ". */
static bool take_location(struct span *text) {
    struct span head = span_head(*text, LONGEST_LOCATION);
    struct span word = span_take_until(&head, ' ');
    size_t end = word.size;
    bool has_colon = end && word.data[end - 1] == ':';
    if (!has_colon && !span_take(&head, "- ")) {
        return false;
    }
    end -= has_colon;
    end -= end && word.data[end - 1] == ')';
    size_t start = end;
    while (start && (ascii_is_digit(word.data[start - 1]) || word.data[start - 1] == ',')) {
        start--;
    }
    bool is_location = start > 1 && start < end && memchr(word.data, '.', start) &&
                       (word.data[start - 1] == ':' || word.data[start - 1] == '(') &&
                       !ascii_is_digit(word.data[0]);
    if (is_location) {
        *text = span_from(*text, word.size + (has_colon ? 0 : strlen(" - ")));
    }
    return is_location;
}

/* Steps over "thread 'name' panicked at file:1:2:", or the older "... panicked at 'text', file". */
static bool take_panic(struct message *message) {
    struct span rest = message->text;
    if (!span_take(&rest, "thread '")) {
        return false;
    }
    size_t at = span_find(span_head(rest, LONGEST_LOCATION), " panicked at ");
    if (at == SPAN_NOT_FOUND) {
        return false;
    }
    message->text = span_from(rest, at + strlen(" panicked at "));
    message->thread = span_take_until(&rest, '\'');
    if (!span_take(&message->text, "'")) {
        rest = message->text;
        if (span_ends(span_trim_end(span_take_until(&rest, '\n')), ":") && rest.size) {
            message->text = rest;
        }
    }
    return true;
}

static void note_code(struct message *message, struct span code) {
    if (!message->code.size) {
        message->code = code;
    }
}

static bool is_known_code(const struct message *message, struct span word) {
    return word.size && span_same(code_name(word), code_name(message->code));
}

/* Steps over "[code]" when it holds one. */
static bool take_bracketed_code(struct message *message, struct span *text) {
    struct span rest = span_head(*text, LONGEST_CODE);
    if (!span_take(&rest, "[")) {
        return false;
    }
    struct span code = span_take_until(&rest, ']');
    if (!code_is_numbered(code) && !span_starts(code, "ERR_") && !is_lint_name(code) &&
        !is_known_code(message, code)) {
        return false;
    }
    note_code(message, code);
    *text = span_from(*text, code.size + 2);
    span_take(text, ":");
    return true;
}

static bool take_severity(struct message *message) {
    static const char *const labels[] = {"error", "warning", "fatal error", "Uncaught", "E  "};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        struct span rest = message->text;
        if (!rest.size || rest.data[0] != labels[i][0] || !span_take(&rest, labels[i])) {
            continue;
        }
        struct span next = leading(span_from(rest, 1), is_code_char);
        bool is_bare = ascii_is_upper(labels[i][0]) || span_starts(rest, "  ") ||
                       (span_starts(rest, " ") && code_is_numbered(next));
        if (span_take(&rest, ":") || take_bracketed_code(message, &rest) || is_bare) {
            message->text = rest;
            return true;
        }
    }
    return false;
}

static bool is_not_blank(char c) {
    return !ascii_is_space(c);
}

static bool take_leading_code(struct message *message) {
    struct span word = leading(message->text, is_not_blank);
    struct span rest = span_from(message->text, word.size);
    bool has_colon = span_ends(word, ":");
    word.size -= has_colon;
    if (code_is_numbered(word) ||
        (has_colon && (is_known_code(message, word) || is_surely_lint(word)))) {
        note_code(message, word);
        message->text = rest;
        return true;
    }
    return take_bracketed_code(message, &message->text) || span_take(&message->text, "[*] ");
}

static void take_exception(struct message *message) {
    struct span word = leading(message->text, is_class_char);
    if (!is_exception(word)) {
        return;
    }
    struct span rest = span_trim_start(span_from(message->text, word.size));
    if (!rest.size || span_take(&rest, ":") || take_bracketed_code(message, &rest)) {
        message->exception = word;
        message->text = span_trim_start(rest);
    }
}

/* Judges a message's last word, which stood in `bracket` (or NUL) and perhaps after two blanks. */
static bool is_trailing_code(const struct message *message, struct span word, char bracket,
                             bool is_set_apart) {
    if (message->code.size) {
        return is_known_code(message, word) && (bracket || is_set_apart || is_surely_lint(word));
    }
    if (message->exception.size || span_starts(message->text, "assert")) {
        return false;
    }
    if (bracket == '[' && is_set_apart) {
        return word.size && !ascii_is_digit(word.data[0]);
    }
    return (bracket == '[' && span_starts(word, "-W")) || (bracket && code_is_numbered(word)) ||
           ((bracket == '[' || is_set_apart) && is_lint_name(word)) || is_surely_lint(word);
}

/* Removes "  [arg-type]", " [-Wformat]", " (no-undef)" or "  no-undef" from the end. */
static void take_trailing_code(struct message *message) {
    struct span text = message->text;
    size_t start = text.size;
    while (start && text.size - start < LONGEST_CODE && text.data[start - 1] != ' ') {
        start--;
    }
    if (start < 2 || text.data[start - 1] != ' ') {
        return;
    }
    struct span word = span_from(text, start);
    char bracket = '\0';
    if ((span_starts(word, "[") && span_ends(word, "]")) ||
        (span_starts(word, "(") && span_ends(word, ")"))) {
        bracket = word.data[0];
        word = (struct span){word.data + 1, word.size - 2};
    }
    if (is_trailing_code(message, word, bracket, text.data[start - 2] == ' ')) {
        note_code(message, word);
        message->text = span_trim_end(span_head(text, start));
    }
}

struct message message_parse(const struct error_facts *facts) {
    struct message message = {.text = span_trim(span_of(facts->message))};
    struct span code = span_trim(span_of(facts->code));
    if (is_exception(code)) {
        message.exception = code;
    } else {
        message.code = code;
    }
    for (int i = 0; i < MOST_PREFIXES; i++) {
        if (!take_panic(&message) && !take_severity(&message) && !take_leading_code(&message) &&
            !take_location(&message.text)) {
            break;
        }
        message.text = span_trim_start(message.text);
    }
    take_exception(&message);
    take_trailing_code(&message);
    return message;
}
