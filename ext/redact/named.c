/* Secrets that only their name gives away: PASSWORD=..., "token": "...", --api-key ..., and
 * headers. The same names fill source code and prose, so the value has to be judged as well. */
#include "redact/named.h"

#include "base/sqlite.h"

/* A name is known by how it ends, in lower case and with '_' for any separator. */
static const struct {
    char ending[24];
    enum name_kind kind;
} endings[] = {
    {"password", NAME_SECRET},
    {"passwd", NAME_SECRET},
    {"passphrase", NAME_SECRET},
    {"_pass", NAME_SECRET},
    {"_pwd", NAME_SECRET},
    {"_pw", NAME_SECRET},
    {"_otp", NAME_SECRET},
    {"_totp", NAME_SECRET},
    {"keypass", NAME_SECRET},
    {"dbpass", NAME_SECRET},
    {"storepass", NAME_SECRET},
    {"accesskey", NAME_SECRET},
    {"privatekey", NAME_SECRET},
    {"password_confirmation", NAME_SECRET},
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

static enum name_kind kind_by_ending(struct span name) {
    if (name.size < 3 || !ascii_is_among(ascii_to_lower(name.data[name.size - 1]), "adehlnpstwy")) {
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
    return span_ends(name, "_KEY") || span_ends(name, "_PAT") ? NAME_DOUBTFUL : NAME_ORDINARY;
}

/* Whether a variable is one of several secrets, as PASSWORD2 and API_KEY_PROD are. */
static bool is_qualified_secret(struct span name) {
    static const char *const facts[] = {"id",  "file", "path", "dir",  "name",    "url",
                                        "uri", "arn",  "ref",  "type", "version", "endpoint"};
    if (name.size > LONGEST_NAME || has_any(name, ascii_is_lower)) {
        return false;
    }
    size_t size = name.size;
    while (size && ascii_is_digit(name.data[size - 1])) {
        size--;
    }
    if (size < name.size && kind_by_ending(span_head(name, size)) == NAME_SECRET) {
        return true;
    }
    while (size && name.data[size - 1] != '_') {
        size--;
    }
    return size && !is_word_of(span_from(name, size), facts, COUNT_OF(facts)) &&
           kind_by_ending(span_head(name, size - 1)) == NAME_SECRET;
}

enum name_kind kind_of(struct span name) {
    enum name_kind kind = kind_by_ending(name);
    return kind == NAME_ORDINARY && is_qualified_secret(name) ? NAME_DOUBTFUL : kind;
}

/* The credentials of an Authorization header. The scheme stays, since a lesson may be about it. */
static struct span credentials(struct span text) {
    static const char *const schemes[] = {"bearer", "basic",   "token", "negotiate", "ntlm",
                                          "apikey", "api-key", "bot",   "key",       "ssws"};
    static const char *const schemes_with_fields[] = {"digest", "oauth", "aws4-hmac-sha256"};
    if (!span_starts(text, REDACTED)) {
        span_take(&text, "["); /* Go and Node print a header as a list */
    }
    struct span quoted = quoted_value(text);
    struct span line = quoted.data ? quoted : text;
    struct span scheme = bare_value(span_head(line, VALUE_SAMPLE));
    struct span rest = skip_blanks(text_after(line, scheme));
    if (is_word_of(scheme, schemes_with_fields, COUNT_OF(schemes_with_fields)) &&
        span_has(bare_value(span_head(rest, LONGEST_GAP)), "=")) {
        rest = span_head(rest, LONGEST_QUOTED);
        struct span fields = span_trim_end(span_take_until(&rest, '\n'));
        return is_placeholder(fields) ? (struct span){0} : fields;
    }
    struct span second = bare_value(span_head(rest, VALUE_SAMPLE));
    bool has_scheme =
        is_word_of(scheme, schemes, COUNT_OF(schemes)) ||
        (scheme.size && ascii_is_upper(scheme.data[0]) && !is_doubtful_secret(scheme) &&
         second.size >= 16 && is_doubtful_secret(second));
    rest = has_scheme ? rest : line;
    struct span value = bare_value(span_head(rest, VALUE_SAMPLE));
    bool is_word = !has_any(span_from(value, 1), ascii_is_upper) &&
                   !has_any(value, ascii_is_digit) && value.size < 12 &&
                   (value.size < 8 || span_starts(text_after(rest, value), " "));
    bool is_secret = !is_placeholder(value) && (has_scheme ? !is_word : is_doubtful_secret(value));
    return is_secret ? bare_value(rest) : (struct span){0};
}

/* All that follows the first cookie's name. */
static struct span cookies(struct span text) {
    struct span quoted = quoted_value(text);
    struct span rest = quoted.data ? quoted : text;
    size_t size = 0;
    while (size < rest.size && size < LONGEST_NAME && is_token_char(rest.data[size])) {
        size++;
    }
    rest = span_from(rest, size);
    if (!size || !span_take(&rest, "=") || is_placeholder(span_head(rest, LONGEST_GAP))) {
        return (struct span){0};
    }
    size = 0;
    while (size < rest.size && !ascii_is_among(rest.data[size], "\r\n\"'\\")) {
        size++;
    }
    return span_head(rest, size >= 8 ? size : 0);
}

/* The name that ends `before`, perhaps in quotes or as in env["NAME"]. */
static struct assignment name_before(struct span before) {
    size_t end = before.size;
    while (end && before.size - end < LONGEST_GAP &&
           (is_blank(before.data[end - 1]) || ascii_is_among(before.data[end - 1], "\"'\\]"))) {
        end--;
    }
    size_t start = end;
    while (start && is_token_char(before.data[start - 1])) {
        start--;
    }
    struct assignment to = {.name = {before.data + start, end - start}};
    to.kind = kind_of(to.name);
    while (start && ascii_is_among(before.data[start - 1], " \t-")) {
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
    static const char *const lead_ins[] = {
        "str = ", "string = ", "String = ", "&str = ", "Optional[str] = ", "Some("};
    for (size_t i = 0; i < COUNT_OF(lead_ins); i++) {
        span_take(&rest, lead_ins[i]);
    }
    if (to.kind == NAME_AUTHORIZATION) {
        return credentials(rest);
    }
    return to.kind == NAME_COOKIE ? cookies(rest) : secret_value(rest, &to);
}

struct span find_secret_after_word(struct span text, struct span word) {
    if (word.data[0] == '-') {
        return find_flag_secret(text, word);
    }
    if (span_is(word, "echo") || span_is(word, "printf")) {
        return find_piped_secret(text_after(text, word));
    }
    if (word.size != strlen("bearer") && word.size != strlen("password") &&
        word.size != strlen("identified")) {
        return (struct span){0};
    }
    struct span rest = text_after(text, word);
    if (span_is_ignoring_case(word, "bearer") && span_take(&rest, " ")) {
        struct span value = bare_value(span_head(rest, VALUE_SAMPLE));
        bool is_secret = value.size >= 16 && !is_placeholder(value) && looks_random(value);
        return is_secret ? bare_value(rest) : (struct span){0};
    }
    /* SQL's CREATE USER */
    if ((span_is(word, "PASSWORD") || (span_is_ignoring_case(word, "identified") &&
                                       (span_take(&rest, " BY") || span_take(&rest, " by")))) &&
        span_starts(rest, " '")) {
        return secret_value(skip_blanks(rest),
                            &(struct assignment){word, NAME_SECRET, true, false});
    }
    return (struct span){0};
}
