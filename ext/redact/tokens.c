/* Secrets that their own shape gives away: providers' keys, JWTs, private keys and URLs. */
#include "redact/secrets.h"

#include "base/sqlite.h"

enum { LONGEST_AUTHORITY = 2048, LONGEST_ARMOUR = 48, SHORTEST_KEY_LINE = 16, TOKEN_SAMPLE = 200 };

enum token_body {
    BODY_ANY,    /* the prefix is proof enough */
    BODY_RANDOM, /* the prefix also starts ordinary names */
    BODY_UPPER,  /* capitals and digits */
    BODY_DOTTED, /* random, in several parts */
};

static const struct token_kind {
    char prefix[16];
    uint8_t shortest_body;
    enum token_body body;
} token_kinds[] = {
    {"sk-ant-", 16, BODY_ANY},      {"sk-proj-", 16, BODY_ANY},
    {"sk-", 20, BODY_RANDOM},       {"sk_live_", 10, BODY_ANY},
    {"sk_test_", 16, BODY_RANDOM},  {"rk_live_", 10, BODY_ANY},
    {"rk_test_", 16, BODY_RANDOM},  {"whsec_", 20, BODY_ANY},
    {"ghp_", 20, BODY_ANY},         {"gho_", 20, BODY_ANY},
    {"ghu_", 20, BODY_ANY},         {"ghs_", 20, BODY_ANY},
    {"ghr_", 20, BODY_ANY},         {"github_pat_", 22, BODY_ANY},
    {"glpat-", 16, BODY_ANY},       {"glrt-", 16, BODY_ANY},
    {"gldt-", 16, BODY_ANY},        {"glptt-", 16, BODY_ANY},
    {"glsa_", 30, BODY_RANDOM},     {"xoxb-", 10, BODY_ANY},
    {"xoxp-", 10, BODY_ANY},        {"xoxa-", 10, BODY_ANY},
    {"xoxr-", 10, BODY_ANY},        {"xoxs-", 10, BODY_ANY},
    {"xoxe-", 10, BODY_ANY},        {"xoxc-", 10, BODY_ANY},
    {"xapp-", 16, BODY_RANDOM},     {"AKIA", 16, BODY_UPPER},
    {"ASIA", 16, BODY_UPPER},       {"AIza", 30, BODY_ANY},
    {"ya29.", 20, BODY_DOTTED},     {"GOCSPX-", 20, BODY_ANY},
    {"npm_", 30, BODY_RANDOM},      {"pypi-", 40, BODY_RANDOM},
    {"hf_", 30, BODY_RANDOM},       {"gsk_", 30, BODY_RANDOM},
    {"xai-", 40, BODY_RANDOM},      {"pplx-", 30, BODY_RANDOM},
    {"r8_", 30, BODY_RANDOM},       {"nvapi-", 30, BODY_RANDOM},
    {"lsv2_", 30, BODY_RANDOM},     {"SG.", 40, BODY_DOTTED},
    {"dop_v1_", 30, BODY_ANY},      {"doo_v1_", 30, BODY_ANY},
    {"dckr_pat_", 20, BODY_ANY},    {"shpat_", 30, BODY_ANY},
    {"shpss_", 30, BODY_ANY},       {"shpca_", 30, BODY_ANY},
    {"sq0atp-", 20, BODY_ANY},      {"sq0csp-", 20, BODY_ANY},
    {"lin_api_", 30, BODY_ANY},     {"ntn_", 30, BODY_RANDOM},
    {"sbp_", 30, BODY_RANDOM},      {"sb_secret_", 20, BODY_RANDOM},
    {"sntrys_", 30, BODY_ANY},      {"sntryu_", 30, BODY_ANY},
    {"hvs.", 24, BODY_DOTTED},      {"dapi", 32, BODY_RANDOM},
    {"ATATT", 40, BODY_RANDOM},     {"PMAK-", 40, BODY_RANDOM},
    {"tskey-", 20, BODY_RANDOM},    {"figd_", 30, BODY_RANDOM},
    {"rubygems_", 40, BODY_RANDOM}, {"nfp_", 30, BODY_RANDOM},
    {"pscale_", 30, BODY_RANDOM},   {"dp.pt.", 30, BODY_DOTTED},
    {"eyJ", 20, BODY_DOTTED},       {"AGE-SECRET-KEY-", 40, BODY_UPPER},
};

bool looks_random(struct span text) {
    size_t digits = 0;
    size_t letters = 0;
    size_t humps = 0;
    for (size_t i = 0; i < text.size; i++) {
        digits += ascii_is_digit(text.data[i]);
        letters += ascii_is_alpha(text.data[i]);
        humps += i && ascii_is_upper(text.data[i]) && ascii_is_lower(text.data[i - 1]);
    }
    return (digits && letters) || (humps >= 3 && humps * 5 > letters);
}

/* Names are short words between dashes; keys have a long unbroken stretch. */
static bool has_random_stretch(struct span body) {
    for (size_t start = 0, end = 0; start < body.size; start = ++end) {
        while (end < body.size && ascii_is_alnum(body.data[end])) {
            end++;
        }
        struct span stretch = {body.data + start, end - start};
        if (stretch.size >= 20 || (stretch.size >= 12 && looks_random(stretch))) {
            return true;
        }
    }
    return false;
}

static size_t body_size(struct span rest, enum token_body body) {
    size_t size = 0;
    for (; size < rest.size; size++) {
        char c = rest.data[size];
        if (body == BODY_UPPER ? !ascii_is_upper(c) && !ascii_is_digit(c)
                               : c == '.' && body != BODY_DOTTED) {
            break;
        }
    }
    while (size && rest.data[size - 1] == '.') { /* ends the sentence */
        size--;
    }
    return size;
}

/* The size of the token that `rest`, the end of a word, starts with; or 0. */
static size_t token_size(struct span rest) {
    for (size_t i = 0; i < COUNT_OF(token_kinds); i++) {
        const struct token_kind *kind = &token_kinds[i];
        struct span body = rest;
        if (kind->prefix[0] != rest.data[0] || kind->prefix[1] != rest.data[1] ||
            !span_take(&body, kind->prefix)) {
            continue;
        }
        struct span sample = span_head(body, body_size(span_head(body, TOKEN_SAMPLE), kind->body));
        bool is_certain = kind->body == BODY_ANY || kind->body == BODY_UPPER;
        if (sample.size >= kind->shortest_body && (is_certain || has_random_stretch(sample))) {
            return rest.size - body.size + body_size(body, kind->body);
        }
    }
    return 0;
}

struct span find_token(struct span text, struct span word) {
    /* A word may begin with the rest of an escape, as in "\nghp_..." and "%20ghp_...". */
    char before = (char)(word.data > text.data ? word.data[-1] : ' ');
    size_t escape = before == '\\' ? 1 : before == '%' ? 2 : 0;
    for (size_t at = 0; at + SHORTEST_TOKEN <= word.size; at++) {
        if (at == 0 || at == escape || !ascii_is_alnum(word.data[at - 1])) {
            size_t size = token_size(span_from(word, at));
            if (size) {
                return (struct span){word.data + at, size};
            }
        }
    }
    return (struct span){0};
}

static bool is_base64(char c) {
    return ascii_is_alnum(c) || c == '+' || c == '/' || c == '=';
}

/* Steps over what can stand between two lines of a key: real or escaped line ends, indentation,
 * the quotes of joined strings, and the margin of a diff or of pytest. */
static struct span skip_line_break(struct span text) {
    for (size_t size = 0; size != text.size;) {
        size = text.size;
        text = span_trim_start(text);
        (void)(span_take(&text, "\\n") || span_take(&text, "\\r") || span_take(&text, "\\") ||
               span_take(&text, "\"") || span_take(&text, "'") || span_take(&text, "E  ") ||
               span_take(&text, "+ ") || span_take(&text, "> ") || span_take(&text, "| ") ||
               span_take(&text, "# ") || span_take(&text, ","));
    }
    return text;
}

static bool take_key_header(struct span *text) {
    static const char *const headers[] = {"Proc-Type:", "DEK-Info:", "Version:", "Comment:"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (span_take(text, headers[i])) {
            size_t size = 0;
            while (size < text->size && size < TOKEN_SAMPLE && text->data[size] != '\n' &&
                   text->data[size] != '\\' && !span_starts(span_from(*text, size), "-----")) {
                size++;
            }
            *text = span_from(*text, size);
            return true;
        }
    }
    return false;
}

/* The lines of base64 that the text starts with. The END line may have been cut off. */
static struct span key_body(struct span text) {
    struct span body = skip_line_break(text);
    struct span rest = body;
    size_t size = 0;
    for (int short_lines = 0; short_lines <= 2; rest = skip_line_break(rest)) {
        if (take_key_header(&rest)) {
            continue;
        }
        size_t margin = span_starts(rest, "-") && !span_starts(rest, "--");
        size_t end = margin;
        while (end < rest.size &&
               (is_base64(rest.data[end]) || span_starts(span_from(rest, end), "\\/"))) {
            end++;
        }
        if (end == margin) {
            break;
        }
        rest = span_from(rest, end);
        struct span next = skip_line_break(rest);
        bool is_last = span_starts(next, "-----") || (size && !short_lines && !next.size);
        if (end >= SHORTEST_KEY_LINE || is_last) {
            size = body.size - rest.size;
        }
        short_lines = end >= SHORTEST_KEY_LINE ? 0 : short_lines + 1;
    }
    return span_head(body, size);
}

/* The lines of base64 that the text ends with: a key whose BEGIN line was cut off. */
static struct span key_tail(struct span text) {
    size_t start = text.size;
    size_t end = 0;
    size_t at = text.size;
    for (int lines = 0; at; lines++) {
        while (at && (ascii_is_space(text.data[at - 1]) || text.data[at - 1] == '\\' ||
                      span_ends(span_head(text, at), "\\n"))) {
            at--;
        }
        size_t line_end = at;
        end = lines ? end : at;
        while (at && is_base64(text.data[at - 1]) && !span_ends(span_head(text, at), "\\n")) {
            at--;
        }
        if (line_end - at >= SHORTEST_KEY_LINE) {
            start = at;
        } else if (lines) {
            break;
        }
    }
    return start < end ? (struct span){text.data + start, end - start} : (struct span){0};
}

struct span find_private_key(struct span text, struct span word) {
    struct span rest = text_after(text, word);
    struct span armour = span_head(rest, LONGEST_ARMOUR);
    struct span label = span_take_until(&armour, '-');
    if (!span_has(label, "PRIVATE KEY")) {
        return (struct span){0};
    }
    if (span_ends(word, "END")) {
        size_t at = text.size - rest.size - strlen("END");
        while (at && text.data[at - 1] == '-') {
            at--;
        }
        return key_tail(span_head(text, at));
    }
    rest = span_from(rest, label.size);
    for (int dashes = 0; dashes < 5; dashes++) {
        span_take(&rest, "-");
    }
    return key_body(rest);
}

/* The rest of a webhook's address is all that it takes to post to it. */
static struct span webhook_key(struct span url) {
    static const char *const hooks[] = {"hooks.slack.com/services/", "discord.com/api/webhooks/",
                                        "discordapp.com/api/webhooks/", "api.telegram.org/bot"};
    for (size_t i = 0; i < COUNT_OF(hooks); i++) {
        if (span_take(&url, hooks[i])) {
            size_t size = 0;
            while (size < url.size && (is_token_char(url.data[size]) || url.data[size] == '/' ||
                                       url.data[size] == ':')) {
                size++;
            }
            return span_head(url, size >= 20 ? size : 0);
        }
    }
    return (struct span){0};
}

static bool is_port_and_path(struct span text) {
    int port = 0;
    return span_take_int(&text, &port) && text.size && strchr("/?#,", text.data[0]);
}

struct span find_url_secret(struct span text, size_t at) {
    struct span url = span_head(span_from(text, at + strlen("://")), LONGEST_AUTHORITY);
    size_t colon = 0; /* the offset after the first ':' */
    size_t user_end = 0;
    for (size_t i = 0; i < url.size; i++) {
        char c = url.data[i];
        /* People leave '/', '#' and '@' unescaped in passwords. */
        bool is_in_password = colon && !user_end && !is_port_and_path(span_from(url, colon));
        if (ascii_is_space(c) || c == '"' || c == '`' || c == '<' || c == '>' ||
            span_starts(span_from(url, i), "://") || (c == '[' && !colon) ||
            (!is_in_password && (c == '/' || c == '?' || c == '#' || c == '\'' || c == ','))) {
            break;
        }
        colon = c == ':' && !colon && !user_end ? i + 1 : colon;
        user_end = c == '@' ? i : user_end;
    }
    if (!user_end) {
        return webhook_key(url);
    }
    struct span secret = span_from(span_head(url, user_end), colon);
    bool is_secret = colon ? !is_placeholder(secret) : secret.size >= 20 && looks_random(secret);
    return is_secret ? secret : (struct span){0};
}
