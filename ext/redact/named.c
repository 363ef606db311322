/* Secrets that only their name gives away: PASSWORD=..., "token": "...", --api-key ..., and
 * headers. The same names fill source code and prose, so the value has to be judged as well. */
#include "redact/secrets.h"

#include "base/sqlite.h"

enum { LONGEST_NAME = 64, VALUE_SAMPLE = 256, LONGEST_GAP = 40, LONGEST_QUOTED = 4096 };

enum name_kind {
    NAME_ORDINARY,
    NAME_DOUBTFUL, /* has other meanings, so the value must look random */
    NAME_SECRET,
    NAME_AUTHORIZATION,
    NAME_COOKIE,
};

/* A name is known by how it ends, in lower case and with '_' for any separator. */
static const struct {
    char ending[20];
    enum name_kind kind;
} endings[] = {
    {"password", NAME_SECRET},
    {"passwd", NAME_SECRET},
    {"passphrase", NAME_SECRET},
    {"_pass", NAME_SECRET},
    {"_pwd", NAME_SECRET},
    {"secret", NAME_SECRET},
    {"apikey", NAME_SECRET},
    {"api_key", NAME_SECRET},
    {"access_key", NAME_SECRET},
    {"secret_key", NAME_SECRET},
    {"secretkey", NAME_SECRET},
    {"private_key", NAME_SECRET},
    {"account_key", NAME_SECRET},
    {"signing_key", NAME_SECRET},
    {"encryption_key", NAME_SECRET},
    {"master_key", NAME_SECRET},
    {"license_key", NAME_SECRET},
    {"secret_key_base", NAME_SECRET},
    {"access_token", NAME_SECRET},
    {"auth_token", NAME_SECRET},
    {"api_token", NAME_SECRET},
    {"refresh_token", NAME_SECRET},
    {"session_token", NAME_SECRET},
    {"private_token", NAME_SECRET},
    {"client_key_data", NAME_SECRET},
    {"token", NAME_DOUBTFUL},
    {"pwd", NAME_DOUBTFUL},
    {"credential", NAME_DOUBTFUL},
    {"credentials", NAME_DOUBTFUL},
    {"auth", NAME_DOUBTFUL},
    {"app_key", NAME_DOUBTFUL},
    {"auth_key", NAME_DOUBTFUL},
    {"service_key", NAME_DOUBTFUL},
    {"role_key", NAME_DOUBTFUL},
    {"subscription_key", NAME_DOUBTFUL},
    {"amz_signature", NAME_DOUBTFUL},
    {"authorization", NAME_AUTHORIZATION},
    {"cookie", NAME_COOKIE},
};

/* What was found to the left of a value. */
struct assignment {
    struct span name;
    enum name_kind kind;
    bool is_tight;    /* NAME=value or --name value, as a shell has it */
    bool starts_line; /* as in YAML and INI files */
};

static bool is_quote(char c) {
    return c == '"' || c == '\'' || c == '`';
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static bool is_word_of(struct span word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (span_is_ignoring_case(word, words[i])) {
            return true;
        }
    }
    return false;
}

static bool has_any(struct span text, bool (*is_wanted)(char)) {
    for (size_t i = 0; i < text.size; i++) {
        if (is_wanted(text.data[i])) {
            return true;
        }
    }
    return false;
}

static enum name_kind kind_of(struct span name) {
    if (name.size < 3 || !is_one_of(ascii_to_lower(name.data[name.size - 1]), "adehlnsty")) {
        return NAME_ORDINARY;
    }
    name = span_from(name, name.size > LONGEST_NAME ? name.size - LONGEST_NAME : 0);
    char folded[2 * LONGEST_NAME];
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (i && ascii_is_upper(name.data[i]) && ascii_is_lower(name.data[i - 1])) {
            folded[size++] = '_';
        }
        folded[size++] = (char)(ascii_is_alnum(name.data[i]) ? ascii_to_lower(name.data[i]) : '_');
    }
    struct span text = {folded, size};
    if (span_ends(text, "_pass") && has_any(name, ascii_is_lower) && !span_has(text, "db_") &&
        !span_has(text, "smtp_")) {
        return NAME_ORDINARY; /* first_pass, test_should_pass */
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (span_ends(text, endings[i].ending)) {
            bool is_variable = span_ends(name, "TOKEN") && !has_any(name, ascii_is_lower);
            return is_variable ? NAME_SECRET : endings[i].kind;
        }
    }
    return NAME_ORDINARY;
}

bool is_placeholder(struct span value) {
    size_t masked = 0;
    while (masked < value.size && is_one_of(value.data[masked], "*.xX")) {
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

static struct span skip_blanks(struct span text) {
    size_t size = 0;
    while (size < text.size && size < LONGEST_GAP && is_blank(text.data[size])) {
        size++;
    }
    return span_from(text, size);
}

/* What stands inside the quotes that the text starts with, which may themselves be escaped. A
 * string that its line does not close runs to the line's end. Absent when there is no quote. */
static struct span quoted_value(struct span text) {
    if (text.size > 1 && is_one_of(text.data[0], "bfru") && is_quote(text.data[1])) {
        text = span_from(text, 1);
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

/* An unquoted value, without the punctuation of the sentence or list around it. */
static struct span bare_value(struct span text) {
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
        if (ascii_is_space(c) || is_quote(c) || starts_next ||
            (c == '<' && span_starts(rest, "/")) ||
            (c == '\\' && rest.size && is_one_of(rest.data[0], "nr\"'"))) {
            break;
        }
    }
    while (size && is_one_of(text.data[size - 1], ",;.)}")) {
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

/* A call, an index, a generic type, a path of fields, or a variable that holds the secret. */
static bool is_code(struct span value, struct span after, const struct assignment *to) {
    (void)(span_take(&value, "&") || span_take(&value, "*"));
    size_t size = 0;
    bool has_dot = false;
    while (size < value.size &&
           (ascii_is_alnum(value.data[size]) || is_one_of(value.data[size], "_.:"))) {
        has_dot = has_dot || is_one_of(value.data[size], ".:");
        size++;
    }
    struct span name = span_head(value, size);
    struct span rest = span_from(value, size);
    if (rest.size && is_one_of(rest.data[0], "([<")) {
        bool is_closed =
            (after.size && (is_quote(after.data[0]) || is_one_of(after.data[0], "),"))) ||
            is_one_of(rest.data[rest.size - 1], "([]>?") || span_has(rest, ").");
        return is_closed || !has_any(value, ascii_is_digit);
    }
    if (has_any(name, ascii_is_digit) || (rest.size && !span_is(rest, "!"))) {
        return false;
    }
    bool is_in_expression = after.size && is_one_of(after.data[0], ",;)");
    if (to->is_tight) {
        return (has_dot && has_any(to->name, ascii_is_lower)) ||
               (is_in_expression && kind_of(name) != NAME_ORDINARY);
    }
    return has_dot || (is_in_expression && !looks_random(name)) ||
           (kind_of(name) != NAME_ORDINARY && memchr(name.data, '_', name.size));
}

static bool ends_line(struct span after) {
    after = skip_blanks(after);
    return !after.size || is_one_of(after.data[0], "\r\n#") || span_starts(after, "\\n");
}

static bool is_doubtful_secret(struct span value) {
    return value.size >= 8 && looks_random(value) && !has_any(value, ascii_is_space) &&
           !is_one_of(value.data[0], "/~.") && !span_has(value, ":\\");
}

static bool is_bare_secret(struct span value, struct span after, const struct assignment *to) {
    if (is_placeholder(value) || is_ordinary_word(value) || is_code(value, after, to) ||
        is_one_of(value.data[0], "=>|[") || span_starts(value, "./") || span_starts(value, "~/")) {
        return false;
    }
    if (to->kind == NAME_DOUBTFUL) {
        return is_doubtful_secret(value);
    }
    bool is_variable = !has_any(to->name, ascii_is_lower) && span_has(to->name, "_");
    return to->is_tight || (value.size >= 6 && has_any(value, ascii_is_digit)) ||
           looks_random(value) ||
           (value.size >= 3 && ends_line(after) && (to->starts_line || is_variable));
}

static struct span secret_value(struct span text, const struct assignment *to) {
    struct span value = quoted_value(text);
    if (value.data) {
        /* In input("Password: "), the quote closes a string. */
        bool is_secret = !is_placeholder(value) && !is_one_of(value.data[0], " ),;") &&
                         !is_ordinary_word(value) &&
                         (to->kind != NAME_DOUBTFUL || is_doubtful_secret(value));
        return is_secret ? value : (struct span){0};
    }
    value = bare_value(span_head(text, VALUE_SAMPLE));
    return is_bare_secret(value, text_after(text, value), to) ? bare_value(text) : (struct span){0};
}

/* The credentials of an Authorization header. The scheme stays, since a lesson may be about it. */
static struct span credentials(struct span text) {
    static const char *const schemes[] = {"bearer", "basic",   "token", "negotiate", "ntlm",
                                          "apikey", "api-key", "bot",   "key",       "ssws"};
    static const char *const schemes_with_fields[] = {"digest", "oauth", "aws4-hmac-sha256"};
    struct span quoted = quoted_value(text);
    struct span line = quoted.data ? quoted : text;
    struct span scheme = bare_value(span_head(line, VALUE_SAMPLE));
    struct span rest = skip_blanks(text_after(line, scheme));
    if (is_word_of(scheme, schemes_with_fields, COUNT_OF(schemes_with_fields))) {
        rest = span_head(rest, LONGEST_QUOTED);
        struct span fields = span_trim_end(span_take_until(&rest, '\n'));
        return span_has(span_head(fields, LONGEST_GAP), "=") && !is_placeholder(fields)
                   ? fields
                   : (struct span){0};
    }
    bool has_scheme = is_word_of(scheme, schemes, COUNT_OF(schemes));
    rest = has_scheme ? rest : line;
    struct span value = bare_value(span_head(rest, VALUE_SAMPLE));
    bool is_word = !has_any(span_from(value, 1), ascii_is_upper) &&
                   !has_any(value, ascii_is_digit) && value.size < 12;
    bool is_secret = !is_placeholder(value) && (has_scheme ? !is_word : is_doubtful_secret(value));
    return is_secret ? bare_value(rest) : (struct span){0};
}

static struct span cookies(struct span text) {
    struct span line = quoted_value(text);
    if (!line.data) {
        line = span_head(text, 0);
        while (line.size < text.size && line.size < LONGEST_QUOTED &&
               !is_one_of(text.data[line.size], "\r\n\"'\\")) {
            line.size++;
        }
    }
    struct span rest = line;
    struct span name = span_take_until(&rest, '=');
    bool is_list = !has_any(name, ascii_is_space) && !span_has(name, "(") && !is_placeholder(rest);
    return is_list && rest.size >= 8 ? rest : (struct span){0};
}

/* The name that ends `before`, perhaps in quotes or as in env["NAME"]. */
static struct assignment name_before(struct span before) {
    size_t end = before.size;
    while (end && before.size - end < LONGEST_GAP &&
           (is_blank(before.data[end - 1]) || is_one_of(before.data[end - 1], "\"'\\]"))) {
        end--;
    }
    size_t start = end;
    while (start && is_token_char(before.data[start - 1])) {
        start--;
    }
    struct assignment to = {.name = {before.data + start, end - start}};
    to.kind = kind_of(to.name);
    while (start && is_one_of(before.data[start - 1], " \t-")) {
        start--;
    }
    to.starts_line = !start || before.data[start - 1] == '\n';
    return to;
}

struct span find_assigned_secret(struct span text, size_t at) {
    struct span before = span_head(text, at);
    struct assignment to = name_before(before);
    struct span rest = span_from(text, at + 1);
    char sign = text.data[at];
    /* A file such as /etc/passwd, a path such as auth::token, or a closing tag. */
    bool is_path = to.name.data > text.data && to.name.data[-1] == '/' && sign != '=';
    if (to.kind == NAME_ORDINARY || is_path || (sign == ':' && span_starts(rest, ":"))) {
        return (struct span){0};
    }
    if (sign == '>' &&
        (to.name.data == text.data || to.name.data[-1] != '<' ||
         !span_starts(text_after(rest, bare_value(span_head(rest, VALUE_SAMPLE))), "</"))) {
        return (struct span){0};
    }
    bool is_arrow = sign == '=' ? span_take(&rest, ">") : span_take(&rest, "=");
    to.is_tight = sign != ':' && !is_arrow && rest.size && !is_blank(rest.data[0]) &&
                  !is_blank(before.data[before.size - 1]);
    rest = skip_blanks(rest);
    (void)(span_take(&rest, "str = ") || span_take(&rest, "string = ") ||
           span_take(&rest, "&str = ") || span_take(&rest, "Some("));
    if (to.kind == NAME_AUTHORIZATION) {
        return credentials(rest);
    }
    return to.kind == NAME_COOKIE ? cookies(rest) : secret_value(rest, &to);
}

/* Whether one of these programs is named earlier on the line, and not far off. */
static bool follows_program(struct span text, struct span word, const char *program) {
    size_t end = (size_t)(word.data - text.data);
    size_t start = end;
    while (start && end - start < VALUE_SAMPLE && !is_one_of(text.data[start - 1], "\n;|&")) {
        start--;
    }
    return span_has((struct span){text.data + start, end - start}, program);
}

static struct span secret_after_flag(struct span text, struct span flag, struct span rest) {
    struct assignment to = {.name = flag, .kind = NAME_SECRET, .is_tight = true};
    if (span_starts(flag, "-p") && flag.size > 2 && follows_program(text, flag, "mysql ") &&
        !follows_program(text, flag, "find ")) {
        return secret_value(text_after(text, span_head(flag, 2)), &to);
    }
    if (!span_take(&rest, " ") || span_starts(rest, "-")) {
        return (struct span){0};
    }
    if ((span_is(flag, "-u") || span_is(flag, "--user")) && follows_program(text, flag, "curl ")) {
        struct span pair = quoted_value(rest);
        pair = pair.data ? pair : bare_value(span_head(rest, VALUE_SAMPLE));
        span_take_until(&pair, ':');
        return is_placeholder(pair) ? (struct span){0} : pair;
    }
    if (span_is(flag, "-p") &&
        (follows_program(text, flag, "sshpass ") || follows_program(text, flag, " login "))) {
        return secret_value(rest, &to);
    }
    static const char *const prose[] = {
        "flag", "option", "argument", "is",  "and",  "or",   "to", "on", "in",      "with",
        "for",  "was",    "instead",  "the", "must", "when", "as", "if", "because", "from"};
    to.kind =
        span_starts(flag, "--") && !span_starts(flag, "--no-") ? kind_of(flag) : NAME_ORDINARY;
    if (to.kind != NAME_SECRET && to.kind != NAME_DOUBTFUL) {
        return (struct span){0};
    }
    struct span value = secret_value(rest, &to);
    return is_word_of(value, prose, COUNT_OF(prose)) ? (struct span){0} : value;
}

struct span find_secret_after_word(struct span text, struct span word) {
    if (word.data[0] == '-') {
        return secret_after_flag(text, word, text_after(text, word));
    }
    if (word.size != strlen("bearer") && word.size != strlen("password")) {
        return (struct span){0};
    }
    struct span rest = text_after(text, word);
    if (span_is_ignoring_case(word, "bearer") && span_take(&rest, " ")) {
        struct span value = bare_value(span_head(rest, VALUE_SAMPLE));
        bool is_secret = value.size >= 16 && !is_placeholder(value) && looks_random(value);
        return is_secret ? bare_value(rest) : (struct span){0};
    }
    if (span_is(word, "PASSWORD") && span_starts(rest, " '")) { /* SQL's CREATE USER */
        return secret_value(skip_blanks(rest),
                            &(struct assignment){word, NAME_SECRET, true, false});
    }
    return (struct span){0};
}
