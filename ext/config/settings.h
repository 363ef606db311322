/* Reads typed, checked values from one TOML file. The first fault is remembered and later calls do
 * nothing. A key that is absent leaves its target alone. */
#pragma once

#include "config/toml.h"

enum { LONGEST_NAME = 200, LONGEST_TEXT = 16 * 1024 };

struct settings {
    struct arena *arena; /* for the strings that are handed out */
    const char *file_name;
    int code;
    struct error *error;
    const char **warnings;
    size_t warning_count;
};

/* A table, which may be absent, and its name for messages. */
struct section {
    struct settings *settings;
    const struct toml *table;
    const char *name;
};

/* Each puts the file and the line of `at` before the message. */
PRINTF_LIKE(3, 4)
void settings_fail(struct settings *settings, const struct toml *at, const char *format, ...);
PRINTF_LIKE(3, 4)
void settings_warn(struct settings *settings, const struct toml *at, const char *format, ...);

/* Zeroed memory, or NULL after a remembered fault. */
void *settings_alloc(struct settings *settings, size_t size);

/* Checks that `value`, unless NULL, is a table, and warns of keys that are not among `keys`, which
 * ends with NULL. With no list, any key is welcome. The top level's name is "". */
struct section section_open(struct settings *settings, const struct toml *value, const char *name,
                            const char *const *keys);

void section_text(const struct section *section, const char *key, const char **text);

/* Short text on one line, fit to be shown anywhere. */
void section_name(const struct section *section, const char *key, const char **name);
bool is_plain_name(struct span name);

void section_flag(const struct section *section, const char *key, bool *flag);
void section_count(const struct section *section, const char *key, int *count); /* at least 1 */
void section_fraction(const struct section *section, const char *key, double *fraction);

/* The value's position in `choices`, which ends with NULL, or -1. */
int section_choice(const struct section *section, const char *key, const char *const *choices);
