/* Secrets that their own shape gives away: providers' keys, JWTs and URLs with a password. */
#include "redact/secrets.h"

#include "base/sqlite.h"

enum { LONGEST_AUTHORITY = 2048, TOKEN_SAMPLE = 200, SHORTEST_BOT_TOKEN = 33 };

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
    {"pcsk_", 40, BODY_RANDOM},     {"tvly-", 30, BODY_RANDOM},
    {"csk-", 40, BODY_RANDOM},      {"glc_", 40, BODY_RANDOM},
    {"NRAK-", 27, BODY_UPPER},      {"xkeysib-", 40, BODY_ANY},
    {"dp.st.", 30, BODY_DOTTED},    {"pul-", 40, BODY_RANDOM},
    {"ABSK", 80, BODY_RANDOM},      {"sk_", 40, BODY_RANDOM},
    {"atlasv1.", 40, BODY_DOTTED},  {"shppa_", 30, BODY_ANY},
    {"glcbt-", 16, BODY_ANY},       {"gloas-", 16, BODY_ANY},
    {"hvb.", 24, BODY_DOTTED},      {"vcp_", 40, BODY_RANDOM},
    {"fo1_", 40, BODY_RANDOM},      {"ATBB", 30, BODY_RANDOM},
    {"sqp_", 40, BODY_RANDOM},      {"squ_", 40, BODY_RANDOM},
    {"AKCp", 60, BODY_RANDOM},      {"bkua_", 40, BODY_RANDOM},
    {"CCIPAT_", 40, BODY_ANY},      {"pat-na1-", 30, BODY_ANY},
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

/* Telegram's is the bot's number, a colon and "AA...". */
static bool is_bot_token(struct span text, struct span word) {
    return word.size >= SHORTEST_BOT_TOKEN && span_starts(word, "AA") &&
           word.data - text.data > 1 && word.data[-1] == ':' && ascii_is_digit(word.data[-2]) &&
           looks_random(word);
}

struct span find_token(struct span text, struct span word) {
    if (is_bot_token(text, word)) {
        return word;
    }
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

/* Whether the text after a ':' is a port, and so not a password. */
static bool is_port(struct span text) {
    int port = 0;
    return span_take_int(&text, &port) && text.size && strchr("/?#,", text.data[0]);
}

/* The "user:password" before a URL's host, or an empty span. People leave '/', '#' and '@'
 * unescaped in passwords, so it runs on until something that is clearly a host has followed. */
static struct span user_info(struct span url) {
    size_t size = 0;
    size_t colon = 0;
    bool has_colon = false;
    bool may_be_password = false;
    for (size_t i = 0; i < url.size; i++) {
        char c = url.data[i];
        if (ascii_is_space(c) || strchr("\"`<>", c) || span_starts(span_from(url, i), "://") ||
            (!may_be_password && strchr("/?#',[", c))) {
            break;
        }
        if (c == ':' && !has_colon) {
            has_colon = true;
            colon = i;
            may_be_password = !is_port(span_from(url, i + 1));
        } else if (c == '@' && !(size && url.data[i - 1] == '/')) {
            size = i;
        } else if (size > colon && has_colon && strchr(".:,'", c)) {
            may_be_password = false;
        }
    }
    return span_head(url, size);
}

struct span find_dsn_password(struct span text, size_t at) {
    if (!span_starts(span_from(text, at), "@tcp(")) {
        return (struct span){0};
    }
    size_t start = at;
    while (start && at - start < TOKEN_SAMPLE && !strchr(" \t\n\"'`(", text.data[start - 1])) {
        start--;
    }
    struct span password = {text.data + start, at - start};
    span_take_until(&password, ':');
    return is_placeholder(password) || span_has(password, REDACTED) ? (struct span){0} : password;
}

struct span find_url_secret(struct span url) {
    url = span_head(url, LONGEST_AUTHORITY);
    struct span password = user_info(url);
    if (!password.size) {
        return webhook_key(url);
    }
    size_t size = password.size;
    struct span user = span_take_until(&password, ':');
    if (user.size == size) { /* a token in the user's place */
        return span_head(user, size >= 20 && looks_random(user) ? size : 0);
    }
    return is_placeholder(password) ? (struct span){0} : password;
}
