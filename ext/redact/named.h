/* Names that secrets go by, and the values given to them. */
#pragma once

#include "redact/secrets.h"

enum { LONGEST_NAME = 64, VALUE_SAMPLE = 256, LONGEST_GAP = 40, LONGEST_QUOTED = 4096 };

enum name_kind {
    NAME_ORDINARY,
    NAME_DOUBTFUL, /* has other meanings, so the value must look random */
    NAME_SECRET,
    NAME_AUTHORIZATION,
    NAME_COOKIE,
};

/* What was found to the left of a value. */
struct assignment {
    struct span name;
    enum name_kind kind;
    bool is_tight;    /* NAME=value or --name value, as a shell has it */
    bool starts_line; /* as in YAML and INI files */
};

static inline bool is_quote(char c) {
    return c == '"' || c == '\'' || c == '`';
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_word_of(struct span word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (span_is_ignoring_case(word, words[i])) {
            return true;
        }
    }
    return false;
}

static inline bool has_any(struct span text, bool (*is_wanted)(char)) {
    for (size_t i = 0; i < text.size; i++) {
        if (is_wanted(text.data[i])) {
            return true;
        }
    }
    return false;
}

enum name_kind kind_of(struct span name);

struct span skip_blanks(struct span text);

/* What stands inside the quotes that the text starts with, which may themselves be escaped. A
 * string that its line does not close runs to the line's end. Absent when there is no quote. */
struct span quoted_value(struct span text);

/* An unquoted value, without the punctuation of the sentence or list around it. */
struct span bare_value(struct span text);

/* Whether a value is a secret even under a name that has other meanings. */
bool is_doubtful_secret(struct span value);

/* The secret that a program is given with `flag`, which lies within `text`. */
struct span find_flag_secret(struct span text, struct span flag);

/* The secret in `echo SECRET | docker login --password-stdin`, given what follows the `echo`. */
struct span find_piped_secret(struct span rest);

/* The value that the text starts with, if it is a secret; otherwise an empty span. */
struct span secret_value(struct span text, const struct assignment *to);
