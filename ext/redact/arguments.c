/* Secrets among a program's arguments, whether a shell's line has them, on one line or several,
 * or a list does, as in Python's ['mysql', '-uroot', '-pSECRET']. */
#include "redact/named.h"

#include "base/sqlite.h"

enum { LONGEST_COMMAND = 1024 };

enum value_form {
    ATTACHED = 1, /* -pSECRET */
    SEPARATE = 2, /* -p SECRET */
    PAIR = 4,     /* the secret follows a name and a colon */
};

/* Flags that take a secret only in some programs. */
static const struct secret_flag {
    char flag[16];
    char programs[96];
    int forms;
    char action[16]; /* a word that the command must have too */
} secret_flags[] = {
    {"-p", "mysql mysqldump mysqladmin mysqlimport mysqlsh mysqlcheck mysqlshow mysqlbinlog",
     ATTACHED, ""},
    {"-p", "mariadb mariadb-dump mariadb-admin mariadb-check 7z 7za rar unrar", ATTACHED, ""},
    {"-p", "sshpass", ATTACHED | SEPARATE, ""},
    {"-p", "twine mongo mongosh mongodump mongorestore mongoimport mongoexport cqlsh cypher-shell",
     SEPARATE, ""},
    {"-p", "docker podman buildah skopeo nerdctl helm oras crane az oc cf -u --user --username",
     ATTACHED | SEPARATE, "login"},
    {"-P", "sqlcmd zip unzip mosquitto_pub mosquitto_sub ssh-keygen", SEPARATE, ""},
    {"-N", "ssh-keygen", SEPARATE, ""},
    {"-w", "ldapsearch ldapadd ldapmodify ldapwhoami", SEPARATE, ""},
    {"-k", "openssl", SEPARATE, "enc"},
    {"-k", "nuget", SEPARATE, "push"},
    {"-a", "redis-cli valkey-cli", SEPARATE, ""},
    {"--pass", "redis-cli valkey-cli", SEPARATE, ""},
    {"--token-code", "aws", SEPARATE, ""},
    {"--oauth2-bearer", "curl", SEPARATE, ""},
    {"-u", "curl", ATTACHED | SEPARATE | PAIR, ""},
    {"-U", "curl", ATTACHED | SEPARATE | PAIR, ""},
    {"--user", "curl", SEPARATE | PAIR, ""},
    {"--proxy-user", "curl", SEPARATE | PAIR, ""},
    {"-a", "http https xh", SEPARATE | PAIR, ""},
    {"-pass", "openssl", SEPARATE | PAIR, ""},
    {"-passin", "openssl", SEPARATE | PAIR, ""},
    {"-passout", "openssl", SEPARATE | PAIR, ""},
};

/* Whether the text is the rest of a list without quotes, as Java prints one. */
static bool ends_bare_list(struct span rest) {
    rest = span_head(rest, span_starts(rest, ", ") ? LONGEST_COMMAND : 0);
    struct span line = span_take_until(&rest, '\n');
    return span_find(line, "]") < span_find(line, "[");
}

/* Steps over the quote that closes an argument, and any comma, to the next quoted argument. */
static struct span next_quoted_argument(struct span rest) {
    span_take(&rest, "\\");
    if (!span_take(&rest, "'") && !span_take(&rest, "\"")) {
        return (struct span){0};
    }
    struct span item = span_take(&rest, ",") ? span_trim_start(rest) : skip_blanks(rest);
    struct span next = quoted_value(item);
    return next.data && !span_starts(next, "-") ? item : (struct span){0};
}

/* Steps to the next argument of a shell's line or of a list. Absent when none follows. */
static struct span next_argument(struct span rest) {
    struct span next = next_quoted_argument(rest);
    if (next.data) {
        return next;
    }
    next = skip_blanks(span_from(rest, ends_bare_list(rest)));
    while (
        next.data - rest.data < VALUE_SAMPLE &&
        (span_take(&next, "\\\n") || span_take(&next, "\\\r\n") || span_take(&next, "\\\\\\n"))) {
        next = skip_blanks(next);
    }
    return next.size < rest.size && !span_starts(next, "-") ? next : (struct span){0};
}

/* Whether the line that ends at `text[end]` goes on: with a backslash, or as a list does. */
static bool is_continued(struct span text, size_t end) {
    struct span line = span_head(text, end - (end && text.data[end - 1] == '\r'));
    return span_ends(line, "\\") || span_ends(line, "',") || span_ends(line, "\",");
}

/* The part of the flag's command that stands before it. */
static struct span command_before(struct span text, struct span flag) {
    size_t end = (size_t)(flag.data - text.data);
    size_t start = end && is_quote(text.data[end - 1]) ? end - 1 : end;
    char quote = 0;
    for (; start && end - start < LONGEST_COMMAND; start--) {
        char c = text.data[start - 1];
        bool is_redirection = c == '&' && start > 1 && text.data[start - 2] == '>';
        if (is_redirection) {
            continue;
        }
        if (is_quote(c) && (!quote || quote == c)) {
            quote = (char)(quote ? 0 : c);
        } else if (!quote &&
                   (c == '\n' ? !is_continued(text, start - 1) : ascii_is_among(c, ";|&"))) {
            break;
        }
    }
    return (struct span){text.data + start, end - start};
}

/* Whether a word that follows `before` can be a program that is run. A path can when it comes first
 * or is in a folder of programs, and what `find . -name mysql -print` looks for cannot. */
static bool may_be_run(struct span before) {
    bool is_data = span_ends(before, "/") && !span_ends(before, "bin/");
    while (before.size && !ascii_is_among(before.data[before.size - 1], " \t\n[")) {
        before.size--;
    }
    if (span_ends(before, "[") || !has_any(before, ascii_is_alnum)) {
        return true;
    }
    return !is_data && !span_ends(before, "-name ") && !span_ends(before, "-iname ") &&
           !span_ends(before, "-path ") && !span_ends(before, "find ");
}

/* Whether one of the names is a program of the command. */
static bool names_program(struct span command, const char *programs) {
    for (size_t start = 0, end = 0; start < command.size; start = ++end) {
        while (end < command.size && is_token_char(command.data[end])) {
            end++;
        }
        struct span word = {command.data + start, end - start};
        struct span after = span_from(command, end);
        word.size -= span_ends(word, ".exe") ? strlen(".exe") : 0;
        if (!word.size || span_starts(after, "/") || span_starts(after, ":/")) {
            continue;
        }
        for (struct span names = span_of(programs); names.size;) {
            if (span_same(span_take_until(&names, ' '), word) &&
                may_be_run(span_head(command, start))) {
                return true;
            }
        }
    }
    return false;
}

/* Where the rule's value starts, or absent when this is not the rule's flag. */
static struct span flag_value(const struct secret_flag *rule, struct span text, struct span flag) {
    struct span rest = text_after(text, flag);
    /* Switches may share a dash with the flag, as in `curl -fsSu name:SECRET`. */
    bool ends_switches = (rule->forms & PAIR) && !rule->flag[2] && !span_starts(flag, "--") &&
                         span_ends(flag, rule->flag + 1) && !span_starts(rest, ":");
    if ((rule->forms & SEPARATE) && (span_is(flag, rule->flag) || ends_switches)) {
        struct span next = span_take(&rest, "=") ? rest : next_argument(rest);
        if (next.data) {
            return next;
        }
    }
    bool is_attached = (rule->forms & ATTACHED) && span_starts(flag, rule->flag);
    rest = text_after(text, span_head(flag, 2));
    /* In '-p', the quote ends the flag. */
    bool ends_item = flag.size == 2 && flag.data > text.data && is_quote(flag.data[-1]);
    return is_attached && !ends_item ? rest : (struct span){0};
}

static struct span password_of_pair(struct span text) {
    struct span pair = quoted_value(text);
    pair = pair.data ? pair : bare_value(span_head(text, VALUE_SAMPLE));
    struct span name = span_take_until(&pair, ':');
    bool is_reference = span_is(name, "env") || span_is(name, "file") || span_is(name, "fd");
    return is_reference || is_placeholder(pair) ? (struct span){0} : pair;
}

/* The value of a flag whose own name says that it is a secret. */
static struct span named_flag_secret(struct span flag, struct span rest) {
    static const char *const prose[] = {
        "flag", "option", "argument", "is",  "and",  "or",   "to", "on", "in",      "with",
        "for",  "was",    "instead",  "the", "must", "when", "as", "if", "because", "from"};
    struct assignment to = {.name = flag, .kind = kind_of(flag), .is_tight = true};
    to.kind = span_is(flag, "--pass") ? NAME_DOUBTFUL : to.kind;
    if ((to.kind != NAME_SECRET && to.kind != NAME_DOUBTFUL) || span_starts(flag, "--no-")) {
        return (struct span){0};
    }
    rest = next_argument(rest);
    /* `docker build --secret id=npm,src=FILE` only says where one is. */
    if (!rest.data || span_starts(rest, "id=")) {
        return (struct span){0};
    }
    struct span value = secret_value(rest, &to);
    return is_word_of(value, prose, COUNT_OF(prose)) ? (struct span){0} : value;
}

/* In `docker run --network mongo -p 27017:27017`, the flag is not the named program's. */
static bool is_port_mapping(struct span value) {
    size_t size = 0;
    while (size < value.size && ascii_is_among(value.data[size], "0123456789:.")) {
        size++;
    }
    return size == value.size && span_has(value, ":");
}

struct span find_flag_secret(struct span text, struct span flag) {
    struct assignment to = {.name = flag, .kind = NAME_SECRET, .is_tight = true};
    for (const struct secret_flag *rule = secret_flags;
         rule < secret_flags + COUNT_OF(secret_flags); rule++) {
        struct span value = flag_value(rule, text, flag);
        if (!value.size) {
            continue;
        }
        value = rule->forms & PAIR ? password_of_pair(value) : secret_value(value, &to);
        struct span command = value.size ? command_before(text, flag) : value;
        if (names_program(command, rule->programs) &&
            (!rule->action[0] || names_program(command, rule->action)) && !is_port_mapping(value)) {
            return value;
        }
    }
    return named_flag_secret(flag, text_after(text, flag));
}

struct span find_piped_secret(struct span rest) {
    static const char *const readers[] = {"--password-stdin", "--with-token", "sudo -S"};
    (void)(span_take(&rest, " -n") || span_take(&rest, " %s") || span_take(&rest, " '%s'"));
    rest = span_head(next_argument(rest), LONGEST_COMMAND);
    if (!rest.size) {
        return rest;
    }
    struct span value = secret_value(
        rest,
        &(struct assignment){.name = span_head(rest, 0), .kind = NAME_SECRET, .is_tight = true});
    struct span after = value.size ? text_after(rest, value) : value;
    after = skip_blanks(span_from(after, after.size && is_quote(after.data[0])));
    if (!span_take(&after, "|")) {
        return (struct span){0};
    }
    struct span reader = span_head(after, 0);
    while (reader.size < after.size && !ascii_is_among(after.data[reader.size], "\n;|&")) {
        reader.size++;
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (span_has(reader, readers[i])) {
            return value;
        }
    }
    return (struct span){0};
}
