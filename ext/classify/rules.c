/* The files are TOML of one plain shape, which a test holds them to: a table for each rule, and
 * literal strings, which have no escapes. So they are read where they lie, with no allocation: a
 * hook loads them anew in every process. */
#include "classify/rules.h"

#include "base/embedded.h"

static const struct {
    const char *name;
    const char *path;
    const char *id_prefixes[2];
} languages[LANGUAGE_COUNT] = {
    [LANGUAGE_RUST] = {"rust", "sql/rules/rust.toml", {"rust"}},
    [LANGUAGE_JAVASCRIPT] = {"javascript", "sql/rules/javascript.toml", {"js", "ts"}},
    [LANGUAGE_JAVA] = {"java", "sql/rules/java.toml", {"java"}},
    [LANGUAGE_GO] = {"go", "sql/rules/go.toml", {"go"}},
    [LANGUAGE_C] = {"c", "sql/rules/c.toml", {"c", "cpp"}},
    [LANGUAGE_PYTHON] = {"python", "sql/rules/python.toml", {"python"}},
    [LANGUAGE_RUBY] = {"ruby", "sql/rules/ruby.toml", {"ruby"}},
    [LANGUAGE_PHP] = {"php", "sql/rules/php.toml", {"php"}},
    [LANGUAGE_DOTNET] = {"dotnet", "sql/rules/dotnet.toml", {"dotnet"}},
    [LANGUAGE_ELIXIR] = {"elixir", "sql/rules/elixir.toml", {"elixir"}},
    [LANGUAGE_ENVIRONMENT] = {"environment", "sql/rules/environment.toml", {"env"}},
};

const char *language_name(enum language language) {
    return languages[language].name;
}

struct rule_reader rule_reader_open(enum language language) {
    return (struct rule_reader){language, span_of(embedded_text(languages[language].path))};
}

static struct span first_string(struct span value) {
    struct span text = {0};
    rule_list_take(&value, &text);
    return text;
}

/* A list takes one line, or runs to a line that holds only its closing bracket. */
static struct span take_list(struct span value, struct span *rest) {
    if (!span_is(value, "[")) {
        return value;
    }
    struct span start = *rest;
    while (rest->size && rest->data[0] != ']') {
        span_take_until(rest, '\n');
    }
    return span_head(start, start.size - rest->size);
}

static void read_field(struct span line, struct span *rest, struct rule *rule) {
    if (span_take(&line, "category = ")) {
        rule->category = first_string(line);
    } else if (span_take(&line, "description = ")) {
        rule->description = first_string(line);
    } else if (span_take(&line, "example = ")) {
        rule->example = first_string(line);
    } else if (span_take(&line, "codes = ")) {
        rule->codes = take_list(line, rest);
    } else if (span_take(&line, "regexes = ")) {
        rule->regexes = take_list(line, rest);
    } else if (span_is(line, "is_broad = true")) {
        rule->is_broad = true;
    }
}

bool rule_reader_next(struct rule_reader *reader, struct rule *rule) {
    struct span *rest = &reader->rest;
    while (rest->size && !span_take(rest, "[")) {
        span_take_until(rest, '\n');
    }
    if (!rest->size) {
        return false;
    }
    *rule = (struct rule){.language = reader->language, .id = span_take_until(rest, ']')};
    while (rest->size && rest->data[0] != '[') {
        read_field(span_take_until(rest, '\n'), rest, rule);
    }
    return true;
}

static bool has_prefix_of(enum language language, struct span id) {
    struct span prefix = span_take_until(&id, '-');
    const char *const *prefixes = languages[language].id_prefixes;
    return span_is(prefix, prefixes[0]) || (prefixes[1] && span_is(prefix, prefixes[1]));
}

bool rule_find(struct span id, struct rule *rule) {
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        if (!has_prefix_of(language, id)) {
            continue;
        }
        for (struct rule_reader reader = rule_reader_open(language);
             rule_reader_next(&reader, rule);) {
            if (span_same(rule->id, id)) {
                return true;
            }
        }
    }
    return false;
}

const char *language_prefix(enum language language) {
    return languages[language].id_prefixes[0];
}
