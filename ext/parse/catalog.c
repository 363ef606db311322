#include "parse/catalog.h"

#include "base/embedded.h"
#include "classify/rules.h"

/* The formats with real structure. The more particular a format's lines, the earlier it stands.
 * The last three only add a JSON report to a format of sql/formats. */
#define FORMATS_IN_C(ROW)                                                                          \
    ROW(junit)                                                                                     \
    ROW(sarif)                                                                                     \
    ROW(cargo)                                                                                     \
    ROW(go)                                                                                        \
    ROW(vitest)                                                                                    \
    ROW(jest)                                                                                      \
    ROW(pytest)                                                                                    \
    ROW(python)                                                                                    \
    ROW(maven)                                                                                     \
    ROW(node)                                                                                      \
    ROW(eslint)                                                                                    \
    ROW(mypy)                                                                                      \
    ROW(ruff)

#define DECLARE(name) extern const struct format name##_format;
FORMATS_IN_C(DECLARE)

#define ADDRESS(name) &name##_format,
static const struct format *const formats_in_c[] = {FORMATS_IN_C(ADDRESS)};

struct format *catalog_find(const struct catalog *catalog, struct span name) {
    for (size_t i = catalog->count; name.size && i-- > 0;) {
        if (catalog->formats[i]->name[0] == name.data[0] &&
            span_is(name, catalog->formats[i]->name)) {
            return catalog->formats[i];
        }
    }
    return NULL;
}

/* The format of this name, added if it is new. NULL when out of memory. */
static struct format *format_named(struct catalog *catalog, struct span name) {
    struct format *format = catalog_find(catalog, name);
    if (format) {
        return format;
    }
    struct arena *arena = &catalog->arena;
    struct format **formats =
        arena_extend(arena, (void *)catalog->formats, catalog->count, sizeof(struct format *));
    format = arena_alloc(arena, sizeof *format);
    char *copy = arena_copy(arena, name);
    if (!formats || !format || !copy) {
        return NULL;
    }
    *format = (struct format){.name = copy, .number = catalog->count, .repeats = true};
    catalog->formats = formats;
    return formats[catalog->count++] = format;
}

static void add_pattern(struct catalog *catalog, struct entry *entry, enum role role,
                        struct span source) {
    struct line_pattern *pattern = arena_alloc(&catalog->arena, sizeof *pattern);
    struct line_pattern **all = arena_extend(&catalog->arena, (void *)catalog->patterns,
                                             catalog->pattern_count, sizeof(struct line_pattern *));
    if (!pattern || !all) {
        return;
    }
    *pattern = (struct line_pattern){
        .source = source, .role = role, .entry = entry, .rank = catalog->pattern_count};
    catalog->patterns = all;
    all[catalog->pattern_count++] = pattern;
    struct line_pattern **link = &entry->patterns[role];
    while (*link) {
        link = &(*link)->next;
    }
    *link = pattern;
}

/* Keys were checked before: a user's when the settings were read, the others by a test. */
static void add_key(struct catalog *catalog, struct entry *entry, struct span key,
                    struct span value) {
    struct error ignored;
    enum role role = role_named(key);
    if (role < ROLE_COUNT) {
        add_pattern(catalog, entry, role, value);
    } else {
        entry_set(entry, key, value, &ignored);
    }
}

static void end_entry(struct catalog *catalog, struct entry *entry) {
    struct format *format = entry ? format_named(catalog, entry->name) : NULL;
    if (format) {
        entry->format = format;
        format->has_entries = true;
        format->is_users |= entry->is_users;
        format->has_ending |= entry->has_ending;
        if (entry->language.size) {
            format->language = arena_copy(&catalog->arena, entry->language);
        }
    }
}

static void add_custom(struct catalog *catalog, const struct custom_format *custom) {
    struct entry *entry = arena_alloc(&catalog->arena, sizeof *entry);
    for (size_t i = 0; entry && i < custom->key_count; i++) {
        entry->is_users = true;
        add_key(catalog, entry, span_of(custom->keys[i].name),
                span_of(arena_copy(&catalog->arena, span_of(custom->keys[i].value))));
    }
    end_entry(catalog, entry);
}

/* The files are TOML of the same plain shape as the rules, which a test holds them to. */
static void add_file(struct catalog *catalog, struct span text) {
    struct entry *entry = NULL;
    struct span key = {0};
    while (text.size && !catalog->arena.failed) {
        struct span line = span_take_until(&text, '\n');
        if (span_is(line, "[[formats]]")) {
            end_entry(catalog, entry);
            entry = arena_alloc(&catalog->arena, sizeof *entry);
        } else if (entry && line.size && ascii_is_alpha(line.data[0])) {
            key = span_take_until(&line, ' ');
            span_take(&line, "= ");
            if (line.size && ascii_is_alnum(line.data[0])) { /* a number or a flag */
                add_key(catalog, entry, key, line);
            }
        }
        bool is_comment = span_starts(span_trim_start(line), "#");
        for (struct span value; entry && !is_comment && rule_list_take(&line, &value);) {
            add_key(catalog, entry, key, value);
        }
    }
    end_entry(catalog, entry);
}

static void add_files_in(struct catalog *catalog, const char *folder) {
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        struct span name = span_of(file->path);
        if (span_take(&name, folder) && !span_has(name, "/")) {
            add_file(catalog, span_of(file->text));
        }
    }
}

static void add_format_in_c(struct catalog *catalog, const struct format *written) {
    struct format *format = format_named(catalog, span_of(written->name));
    if (format) {
        struct format described = *format;
        *format = *written;
        format->number = described.number;
        format->is_users = described.is_users;
        format->has_entries = described.has_entries;
        format->has_ending |= described.has_ending;
        format->language = written->language ? written->language : described.language;
    }
}

int catalog_new(const struct config *config, struct catalog **catalog, struct error *error) {
    struct catalog *made = sqlite3_malloc(sizeof *made);
    *catalog = NULL;
    if (!made) {
        return error_no_memory(error);
    }
    *made = (struct catalog){.references = 1};
    for (size_t i = 0; config && i < config->format_count; i++) {
        add_custom(made, &config->formats[i]);
    }
    add_files_in(made, "sql/formats/tools/");
    add_files_in(made, "sql/formats/");
    for (size_t i = 0; i < COUNT_OF(formats_in_c); i++) {
        add_format_in_c(made, formats_in_c[i]);
    }
    made->fallback = catalog_find(made, span_of("generic"));
    if (made->arena.failed) {
        catalog_release(made);
        return error_no_memory(error);
    }
    *catalog = made;
    return SQLITE_OK;
}

void catalog_release(struct catalog *catalog) {
    if (catalog && --catalog->references == 0) {
        regex_engine_free(catalog->engine);
        arena_free(&catalog->arena);
        sqlite3_free(catalog);
    }
}

int catalog_prepare(struct catalog *catalog, struct error *error) {
    catalog->engine = catalog->engine ? catalog->engine : regex_engine_new();
    if (catalog->engine && !catalog->prefilter) {
        struct prefilter *prefilter = prefilter_new(&catalog->arena);
        for (size_t i = 0; prefilter && i < catalog->pattern_count; i++) {
            struct line_pattern *pattern = catalog->patterns[i];
            if (pattern->role <= ROLE_COMMAND &&
                !prefilter_add(prefilter, &catalog->arena, pattern)) {
                prefilter = NULL;
            }
        }
        catalog->prefilter = prefilter;
    }
    return catalog->prefilter ? SQLITE_OK : error_no_memory(error);
}

int format_names(const struct config *config, struct arena *arena, const char ***names,
                 struct error *error) {
    struct catalog *catalog = NULL;
    int code = catalog_new(config, &catalog, error);
    *names = catalog ? arena_alloc(arena, (catalog->count + 2) * sizeof **names) : NULL;
    for (size_t i = 0; *names && i <= catalog->count; i++) {
        (*names)[i] = i ? arena_copy(arena, span_of(catalog->formats[i - 1]->name)) : "auto";
    }
    catalog_release(catalog);
    return code == SQLITE_OK && arena->failed ? error_no_memory(error) : code;
}
