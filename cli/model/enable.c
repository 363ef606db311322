#include "model/enable.h"

#include "host/files.h"

#define SETTING "backend = \"semantic\"\n"

enum { LARGEST_FILE = 1024 * 1024 };

/* Puts the setting at the top of [storage], in place of any that the table had. */
static void add_with_setting(struct buffer *out, struct span text) {
    bool in_storage = false;
    bool has_storage = false;
    while (text.size) {
        struct span line = span_take_until(&text, '\n');
        struct span content = span_trim(line);
        span_take(&content, "\xef\xbb\xbf");
        bool is_heading = span_starts(content, "[");
        in_storage = is_heading ? span_starts(content, "[storage]") : in_storage;
        has_storage |= in_storage;
        if (!in_storage || !span_is(span_trim(span_take_until(&content, '=')), "backend")) {
            buffer_add(out, line);
            buffer_add_text(out, is_heading && in_storage ? "\n" SETTING : "\n");
        }
    }
    if (!has_storage) {
        buffer_add_text(out, out->size ? "\n[storage]\n" SETTING : "[storage]\n" SETTING);
    }
}

/* TOML has other ways to write a table, so the edit is read back before it is saved. */
static bool turns_it_on(struct span text, const char *path) {
    struct config config = {0};
    struct error ignored;
    bool is_on = config_init(&config, &ignored) == SQLITE_OK &&
                 config_apply(&config, text, path, CONFIG_FROM_USER, &ignored) == SQLITE_OK &&
                 config.is_semantic;
    config_free(&config);
    return is_on;
}

static int save(struct arena *arena, const char *path, const struct buffer *text,
                struct error *error) {
    const char *folder = path_parent(arena, path);
    if (text->failed || !folder) {
        return error_no_memory(error);
    }
    if (!turns_it_on(buffer_span(text), path)) {
        return error_set(error, SQLITE_ERROR,
                         "cannot edit %s; set backend = \"semantic\" under [storage] there", path);
    }
    int code = folder_make(folder, 0700, error);
    return code == SQLITE_OK ? file_replace(path, buffer_span(text), error) : code;
}

int enable_semantic_backend(struct place *place, const char **path, struct error *error) {
    struct arena *arena = &place->arena;
    *path = place->user_config ? place->user_config
                               : path_join(arena, xdg_folder(arena, "XDG_CONFIG_HOME", ".config"),
                                           "reflect/reflect.toml");
    if (!*path) {
        return error_set(error, SQLITE_ERROR, "your settings have no place: set HOME");
    }
    struct buffer before = {0};
    struct buffer after = {0};
    int code = place->user_config ? file_read(*path, LARGEST_FILE, &before, error) : SQLITE_OK;
    if (code == SQLITE_OK && !turns_it_on(buffer_span(&before), *path)) {
        add_with_setting(&after, buffer_span(&before));
        code = save(arena, *path, &after, error);
    }
    buffer_free(&before);
    buffer_free(&after);
    return code;
}
