#include "classify/slug.h"

#include "base/utf8.h"

enum { LONGEST_NAME = 80 };

/* Where a code's shape tells its tool, the slug does not depend on who reported it. */
static const char *prefix_for(const struct message *message, enum language language) {
    struct span code = message->code;
    bool is_numbered = code_is_numbered(code);
    if (is_numbered && span_starts(code, "TS")) {
        return "tsc";
    }
    if (language != LANGUAGE_COUNT) {
        return language_prefix(language);
    }
    if ((is_numbered && span_starts(code, "E0") && code.size == strlen("E0382")) ||
        span_starts(code, "clippy::")) {
        return language_prefix(LANGUAGE_RUST);
    }
    if (span_starts(code, "-W")) {
        return language_prefix(LANGUAGE_C);
    }
    if (span_starts(code, "@") || span_starts(code, "ERR_")) {
        return language_prefix(LANGUAGE_JAVASCRIPT);
    }
    return span_starts(message->exception, "java") ? language_prefix(LANGUAGE_JAVA) : "code";
}

static bool starts_word(struct span name, size_t at) {
    if (at == 0 || !ascii_is_alnum(name.data[at - 1])) {
        return true;
    }
    bool is_before_lower = at + 1 < name.size && ascii_is_lower(name.data[at + 1]);
    return ascii_is_upper(name.data[at]) && (ascii_is_lower(name.data[at - 1]) || is_before_lower);
}

/* Appends "-http-error" for HTTPError. False when the name has no letter or digit. */
static bool add_words(struct buffer *out, struct span name) {
    size_t before = out->size;
    for (size_t i = 0; i < name.size; i++) {
        if (ascii_is_alnum(name.data[i])) {
            if (starts_word(name, i)) {
                buffer_add_char(out, '-');
            }
            buffer_add_char(out, ascii_to_lower(name.data[i]));
        }
    }
    return out->size > before;
}

struct pattern pattern_from_code(const struct message *message, enum language language,
                                 struct buffer *strings) {
    bool has_code = message->code.size > 0;
    if (!has_code && exception_is_generic(message->exception)) {
        return (struct pattern){0};
    }
    struct span name = has_code ? code_name(message->code) : exception_name(message->exception);
    name = utf8_prefix(name, LONGEST_NAME);
    buffer_add_text(strings, prefix_for(message, language));
    if (!add_words(strings, name)) {
        return (struct pattern){0};
    }
    buffer_add_char(strings, '\0');
    size_t description_at = strings->size;
    buffer_add_text(strings, has_code ? "Reported with the code " : "An uncaught ");
    utf8_add_printable(strings, name);
    if (strings->failed) {
        return (struct pattern){0};
    }
    /* One class, such as ValueError, is raised for many unrelated mistakes. */
    return (struct pattern){strings->data, has_code ? "other" : "error_handling",
                            strings->data + description_at, !has_code};
}
