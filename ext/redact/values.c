/* Tells a secret from the code, types, placeholders and prose that follow the same names. */
#include "redact/named.h"

#include "base/sqlite.h"

bool is_placeholder(struct span value) {
    size_t masked = 0;
    while (masked < value.size && ascii_is_among(value.data[masked], "*.xX")) {
        masked++;
    }
    if (masked == value.size || span_starts(value, REDACTED) || span_is(value, "…")) {
        return true;
    }
    struct span rest = span_from(value, 1);
    switch (value.data[0]) {
    case '$':
        return span_starts(rest, "{") || span_starts(rest, "(") || rest.size == 1 ||
               !has_any(rest, ascii_is_lower) || !has_any(rest, ascii_is_digit);
    case '%':
        return rest.size == 1 || span_starts(rest, "(") || span_ends(rest, "%");
    case '<':
    case '{':
        return !has_any(rest, ascii_is_digit);
    default:
        return false;
    }
}

struct span skip_blanks(struct span text) {
    size_t size = 0;
    while (size < text.size && size < LONGEST_GAP && is_blank(text.data[size])) {
        size++;
    }
    return span_from(text, size);
}

struct span quoted_value(struct span text) {
    if (text.size > 1 && ascii_is_among(text.data[0], "bfru$") && is_quote(text.data[1])) {
        text = span_from(text, 1);
    }
    if (span_starts(text, "\"\"\"") || span_starts(text, "'''")) {
        text = span_from(text, 2);
    }
    bool is_escaped = span_take(&text, "\\");
    if (!text.size || !is_quote(text.data[0])) {
        return (struct span){0};
    }
    char quote = text.data[0];
    text = span_head(span_from(text, 1), LONGEST_QUOTED);
    size_t size = 0;
    while (size < text.size && text.data[size] != quote && text.data[size] != '\n') {
        bool is_escape = text.data[size] == '\\' && size + 1 < text.size;
        if (is_escape && is_escaped && text.data[size + 1] == quote) {
            break;
        }
        size += is_escape ? 2 : 1;
    }
    return span_head(text, size);
}

struct span bare_value(struct span text) {
    size_t size = 0;
    for (; size < text.size; size++) {
        char c = text.data[size];
        struct span rest = span_from(text, size + 1);
        size_t name = 0;
        while ((c == '&' || c == ';' || c == ',') && name < rest.size && name < LONGEST_NAME &&
               (is_token_char(rest.data[name]) || (c == ';' && rest.data[name] == ' '))) {
            name++;
        }
        bool starts_next = name && span_starts(span_from(rest, name), "=");
        if (c == '\\' && span_take(&rest, "\n") && rest.size && !ascii_is_space(rest.data[0]) &&
            rest.data[0] != '-' && (!size || text.data[size - 1] == ':')) {
            size++; /* the value begins on a continued line */
        } else if (ascii_is_space(c) || is_quote(c) || starts_next ||
                   (c == '<' && span_starts(rest, "/")) ||
                   (c == '\\' && rest.size && ascii_is_among(rest.data[0], "nr\"'"))) {
            break;
        }
    }
    /* The end of a Python signature, or of a continued line. */
    size -= span_ends(span_head(text, size), "):") || span_ends(span_head(text, size), ",\\");
    while (size && ascii_is_among(text.data[size - 1], ",;.)}")) {
        size--;
    }
    return span_head(text, size);
}

/* A type, a constant or a remark, in the place of a value. */
static bool is_ordinary_word(struct span value) {
    static const char *const words[] = {
        "true",     "false",   "null",    "none",  "nil",      "undefined", "yes",
        "no",       "string",  "str",     "&str",  "bytes",    "bool",      "boolean",
        "int",      "number",  "any",     "text",  "unknown",  "secretstr", "required",
        "optional", "missing", "invalid", "empty", "expired",  "incorrect", "unset",
        "await",    "new",     "include", "ok",    "redacted", "hidden",    "failed",
        "read",     "write",   "0",       "1",     "inherit",
    };
    return is_word_of(value, words, COUNT_OF(words));
}

/* Whether `rest`, which follows a name, is its arguments, its index or its type parameters. */
static bool is_call(struct span rest, struct span after, bool has_digit) {
    for (size_t i = 1; i < rest.size; i++) {
        if (ascii_is_among(rest.data[i - 1], ")]>") && ascii_is_alnum(rest.data[i])) {
            return false;
        }
    }
    return !has_digit || (after.size && ascii_is_among(after.data[0], "\"'`),")) ||
           ascii_is_among(rest.data[rest.size - 1], "([]>?") || span_has(rest, ").");
}

/* Whether a plain name is a variable that holds the secret, rather than a weak secret itself. */
static bool is_variable(struct span name, struct span after, const struct assignment *to) {
    bool has_dot = span_has(name, ".") || span_has(name, "::");
    bool is_in_expression = after.size && ascii_is_among(after.data[0], ",;)");
    bool is_copy = name.size <= to->name.size &&
                   span_same(span_from(to->name, to->name.size - name.size), name);
    bool is_named_secret = kind_of(name) != NAME_ORDINARY && span_has(name, "_");
    if (to->is_tight) {
        return (has_dot && has_any(to->name, ascii_is_lower)) ||
               (is_in_expression && (is_copy || is_named_secret));
    }
    return has_dot || is_named_secret || (is_copy && name.size < to->name.size) ||
           (is_in_expression && !looks_random(name));
}

static bool is_code(struct span value, struct span after, const struct assignment *to) {
    (void)(span_take(&value, "&") || span_take(&value, "*"));
    size_t size = 0;
    while (size < value.size &&
           (ascii_is_alnum(value.data[size]) || ascii_is_among(value.data[size], "_.:"))) {
        size++;
    }
    struct span name = span_head(value, size);
    struct span rest = span_from(value, size);
    bool has_digit = has_any(value, ascii_is_digit);
    if (rest.size && ascii_is_among(rest.data[0], "([<")) {
        return (name.size || !to->is_tight) && is_call(rest, after, has_digit);
    }
    return !has_digit && (!rest.size || span_is(rest, "!")) && is_variable(name, after, to);
}

static bool ends_line(struct span after) {
    after = skip_blanks(after);
    return !after.size || ascii_is_among(after.data[0], "\r\n#") || span_starts(after, "\\n");
}

bool is_doubtful_secret(struct span value) {
    return value.size >= 8 && looks_random(value) && !has_any(value, ascii_is_space) &&
           !ascii_is_among(value.data[0], "/~.") && !span_has(value, ":\\");
}

static bool is_punctuation(char c) {
    return !ascii_is_alnum(c);
}

static bool is_bare_secret(struct span value, struct span after, const struct assignment *to) {
    if (is_placeholder(value) || is_ordinary_word(value) || is_code(value, after, to) ||
        ascii_is_among(value.data[0], to->is_tight ? "=>|" : "=>|[") || span_is(value, "[]") ||
        span_starts(value, "./") || span_starts(value, "~/")) {
        return false;
    }
    if (to->kind == NAME_DOUBTFUL) {
        return is_doubtful_secret(value) ||
               (to->is_tight && value.size >= 16 && !has_any(value, is_punctuation));
    }
    bool is_plain_word = value.size >= 7 && !has_any(value, ascii_is_upper);
    bool is_setting =
        to->starts_line || (!has_any(to->name, ascii_is_lower) && span_has(to->name, "_"));
    return to->is_tight || (value.size >= 6 && has_any(value, ascii_is_digit)) ||
           looks_random(value) ||
           (ends_line(after) && (is_setting ? value.size >= 3 : is_plain_word));
}

/* What ${NAME:-default} falls back on, or an empty span. */
static struct span shell_default(struct span text) {
    text = span_head(text, VALUE_SAMPLE);
    span_take(&text, "\"");
    if (!span_take(&text, "${")) {
        return (struct span){0};
    }
    struct span inside = span_take_until(&text, '}');
    span_take_until(&inside, ':');
    return span_take(&inside, "-") && !has_any(inside, ascii_is_space) ? inside : (struct span){0};
}

struct span secret_value(struct span text, const struct assignment *to) {
    struct span value = shell_default(text);
    if (value.size) {
        return is_bare_secret(value, (struct span){"", 0}, to) ? value : (struct span){0};
    }
    value = quoted_value(text);
    if (value.data) {
        /* In input("Password: "), the quote closes a string. */
        bool is_secret = !is_placeholder(value) && !ascii_is_among(value.data[0], " ),;") &&
                         !is_ordinary_word(value) &&
                         (to->kind != NAME_DOUBTFUL || is_doubtful_secret(value));
        return is_secret ? value : (struct span){0};
    }
    value = bare_value(span_head(text, VALUE_SAMPLE));
    return is_bare_secret(value, text_after(text, value), to) ? bare_value(text) : (struct span){0};
}
