#include "config/settings.h"

#include "base/utf8.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_WARNINGS = 20, LONGEST_MESSAGE = 600 };

static void run_out_of_memory(struct settings *settings) {
    settings->code = error_no_memory(settings->error);
}

/* The message may quote a stranger's file, so it is made fit for a terminal. */
PRINTF_LIKE(3, 0)
static const char *locate(struct settings *settings, const struct toml *at, const char *format,
                          va_list arguments) {
    char message[LONGEST_MESSAGE];
    (void)vsnprintf(message, sizeof message, format, arguments);
    struct buffer text = {0};
    buffer_printf(&text, "%s:%d: ", settings->file_name, at->line);
    for (struct span rest = span_of(message); rest.size;) {
        utf8_add_printable(&text, span_take_until(&rest, '\n'));
    }
    const char *copy = text.failed ? NULL : arena_copy(settings->arena, buffer_span(&text));
    buffer_free(&text);
    if (!copy) {
        run_out_of_memory(settings);
    }
    return copy;
}

void settings_fail(struct settings *settings, const struct toml *at, const char *format, ...) {
    if (settings->code != SQLITE_OK) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *message = locate(settings, at, format, arguments);
    va_end(arguments);
    if (message) {
        settings->code = error_set(settings->error, SQLITE_ERROR, "%s", message);
    }
}

void settings_warn(struct settings *settings, const struct toml *at, const char *format, ...) {
    if (!settings->warnings) {
        settings->warnings = settings_alloc(settings, (MOST_WARNINGS + 1) * sizeof(char *));
    }
    if (settings->code != SQLITE_OK || settings->warning_count > MOST_WARNINGS) {
        return;
    }
    const char *message = "further warnings are left out";
    if (settings->warning_count < MOST_WARNINGS) {
        va_list arguments;
        va_start(arguments, format);
        message = locate(settings, at, format, arguments);
        va_end(arguments);
    }
    settings->warnings[settings->warning_count++] = message;
}

void *settings_alloc(struct settings *settings, size_t size) {
    if (settings->code != SQLITE_OK) {
        return NULL;
    }
    void *memory = arena_alloc(settings->arena, size);
    if (!memory) {
        run_out_of_memory(settings);
    }
    return memory;
}

static int position_among(struct span text, const char *const *list) {
    for (int i = 0; list[i]; i++) {
        if (span_is(text, list[i])) {
            return i;
        }
    }
    return -1;
}

struct section section_open(struct settings *settings, const struct toml *value, const char *name,
                            const char *const *keys) {
    if (value && value->type != TOML_TABLE) {
        settings_fail(settings, value, "%s must be a table", name);
        value = NULL;
    }
    for (const struct toml *member = value && keys ? value->first : NULL; member;
         member = member->next) {
        if (position_among(member->key, keys) < 0) {
            settings_warn(settings, member, "unknown key %s%s%.*s is ignored", name,
                          *name ? "." : "", SPAN_FORMAT(utf8_prefix(member->key, LONGEST_NAME)));
        }
    }
    return (struct section){settings, value, name};
}

static const struct toml *value_of(const struct section *section, const char *key) {
    return section->settings->code == SQLITE_OK ? toml_member(section->table, key) : NULL;
}

static void refuse(const struct section *section, const struct toml *value, const char *wanted) {
    settings_fail(section->settings, value, "%s.%s must be %s", section->name, value->key.data,
                  wanted);
}

void section_text(const struct section *section, const char *key, const char **text) {
    const struct toml *value = value_of(section, key);
    if (!value) {
        return;
    }
    if (value->type != TOML_STRING) {
        refuse(section, value, "a string");
    } else if (!span_trim(value->string).size || strlen(value->string.data) < value->string.size) {
        refuse(section, value, "text that is not blank and has no NUL");
    } else if (value->string.size > LONGEST_TEXT) {
        refuse(section, value, "at most 16 KB long");
    } else {
        *text = arena_copy(section->settings->arena, value->string);
        if (!*text) {
            run_out_of_memory(section->settings);
        }
    }
}

bool is_plain_name(struct span name) {
    if (!name.size || name.size > LONGEST_NAME) {
        return false;
    }
    while (name.size) {
        int32_t c = utf8_take(&name);
        if (c < ' ' || (c >= 0x7f && c <= 0x9f)) {
            return false;
        }
    }
    return true;
}

void section_name(const struct section *section, const char *key, const char **name) {
    const struct toml *value = value_of(section, key);
    if (value && value->type == TOML_STRING && !is_plain_name(value->string)) {
        refuse(section, value, "1 to 200 bytes with no control character");
    }
    section_text(section, key, name);
}

void section_flag(const struct section *section, const char *key, bool *flag) {
    const struct toml *value = value_of(section, key);
    if (value && value->type == TOML_BOOLEAN) {
        *flag = value->integer != 0;
    } else if (value) {
        refuse(section, value, "true or false, without quotes");
    }
}

void section_count(const struct section *section, const char *key, int *count) {
    const struct toml *value = value_of(section, key);
    if (value && value->type == TOML_INTEGER && value->integer >= 1) {
        *count = value->integer > INT_MAX ? INT_MAX : (int)value->integer;
    } else if (value) {
        refuse(section, value, "a whole number, 1 or more, without quotes");
    }
}

void section_fraction(const struct section *section, const char *key, double *fraction) {
    const struct toml *value = value_of(section, key);
    if (value && value->type == TOML_FLOAT && value->real >= 0 && value->real <= 1) {
        *fraction = value->real;
    } else if (value && value->type == TOML_INTEGER && value->integer >= 0 && value->integer <= 1) {
        *fraction = (double)value->integer;
    } else if (value) {
        refuse(section, value, "a number from 0 to 1, without quotes");
    }
}

int section_choice(const struct section *section, const char *key, const char *const *choices) {
    const struct toml *value = value_of(section, key);
    if (!value) {
        return -1;
    }
    int position = value->type == TOML_STRING ? position_among(value->string, choices) : -1;
    if (position < 0) {
        struct buffer wanted = {0};
        for (int i = 0; choices[i]; i++) {
            const char *separator = choices[i + 1] ? ", " : " or ";
            buffer_printf(&wanted, "%s\"%s\"", i ? separator : "", choices[i]);
        }
        if (wanted.failed) {
            run_out_of_memory(section->settings);
        }
        refuse(section, value, buffer_text(&wanted));
        buffer_free(&wanted);
    }
    return position;
}
