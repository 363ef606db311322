/* The built-in rules, read in place from the files of sql/rules. docs/rules.md gives the format. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "classify/rule_list.h"

/* In the order in which their rules are tried. */
enum language {
    LANGUAGE_RUST,
    LANGUAGE_JAVASCRIPT,
    LANGUAGE_JAVA,
    LANGUAGE_GO,
    LANGUAGE_C,
    LANGUAGE_PYTHON,
    LANGUAGE_RUBY,
    LANGUAGE_PHP,
    LANGUAGE_DOTNET,
    LANGUAGE_ELIXIR,
    LANGUAGE_ENVIRONMENT,
    LANGUAGE_COUNT,
};

/* The spans point into the embedded file, and are not terminated. */
struct rule {
    enum language language;
    bool is_broad;
    struct span id;
    struct span category;
    struct span description;
    struct span codes;   /* a list, for rule_list_take */
    struct span regexes; /* a list */
    struct span example;
};

/* A place in one language's file. */
struct rule_reader {
    enum language language;
    struct span rest;
};

const char *language_name(enum language language);

/* What its slugs start with. */
const char *language_prefix(enum language language);

struct rule_reader rule_reader_open(enum language language);

/* False after the last rule. */
bool rule_reader_next(struct rule_reader *reader, struct rule *rule);

/* Reads the rule with this id. False when there is none. */
bool rule_find(struct span id, struct rule *rule);
