#include "config/formats.h"

#include "parse/parse.h"

/* Whether the key gave a pattern. */
static bool add_key(struct settings *settings, struct custom_format *format, const char *name,
                    const struct toml *value) {
    bool is_text = value->type == TOML_STRING;
    struct span text = is_text ? value->string : value->source;
    if (value->type >= TOML_ARRAY || text.size > LONGEST_TEXT || memchr(text.data, 0, text.size)) {
        settings_fail(settings, value, "formats.%s must be text of at most 16 KB", name);
        return false;
    }
    struct format_key key = {arena_copy(settings->arena, span_of(name)),
                             arena_copy(settings->arena, text)};
    struct format_key *keys =
        arena_extend(settings->arena, format->keys, format->key_count, sizeof *keys);
    bool is_pattern = false;
    struct error fault;
    int code = key.name && key.value && keys
                   ? format_check_key(name, key.value, &is_pattern, &fault)
                   : SQLITE_NOMEM;
    if (code == SQLITE_NOMEM) {
        settings->code = error_no_memory(settings->error);
    } else if (code == SQLITE_NOTFOUND) {
        settings_warn(settings, value, "unknown key formats.%s is ignored", name);
    } else if (code != SQLITE_OK) {
        settings_fail(settings, value, "formats.%s %s", name, fault.message);
    } else if (is_pattern && !is_text) {
        settings_fail(settings, value, "formats.%s must be a regex in quotes, or a list of them",
                      name);
    } else {
        format->keys = keys;
        keys[format->key_count++] = key;
    }
    return is_pattern;
}

static void read_format(struct settings *settings, const struct toml *table,
                        struct custom_format *format) {
    struct section section = section_open(settings, table, "formats", NULL);
    const char *name = NULL;
    section_name(&section, "name", &name);
    if (!name || strcmp(name, "auto") == 0) {
        settings_fail(settings, table, "the format needs a name, other than auto");
    }
    bool has_pattern = false;
    for (const struct toml *member = table->first; member && settings->code == SQLITE_OK;
         member = member->next) {
        const char *key = is_plain_name(member->key) ? member->key.data : "?";
        bool is_list = member->type == TOML_ARRAY;
        for (const struct toml *value = is_list ? member->first : member;
             value && settings->code == SQLITE_OK; value = is_list ? value->next : NULL) {
            has_pattern |= add_key(settings, format, key, value);
        }
    }
    if (!has_pattern) {
        settings_fail(settings, table, "the format needs a pattern, such as diagnostic or failed");
    }
}

void formats_read(struct settings *settings, const struct toml *all, struct config *draft) {
    if (!all) {
        return;
    }
    if (all->type != TOML_ARRAY) {
        settings_fail(settings, all, "write each format under [[formats]]");
    }
    struct custom_format *formats =
        settings_alloc(settings, (toml_count(all) + draft->format_count) * sizeof *formats);
    if (!formats) {
        return;
    }
    size_t count = 0;
    for (const struct toml *table = all->first; table; table = table->next) {
        read_format(settings, table, &formats[count++]);
    }
    for (size_t i = 0; i < draft->format_count; i++) {
        formats[count++] = draft->formats[i];
    }
    draft->formats = formats;
    draft->format_count = count;
}
