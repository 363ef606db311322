/* What each key of reflect.toml means. A file is read into a draft, which shares nothing that it
 * changes with the config, and replaces the config only when all of the file was good. */
#include "base/utf16.h"
#include "config/config.h"
#include "config/formats.h"
#include "parse/parse.h"
#include "text/regex.h"

#include <stdio.h>

enum { MOST_EVALUATORS = 1000, MOST_PATTERNS = 1000, DEFAULT_TIMEOUT_SECS = 60 };

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

struct layer {
    struct settings settings;
    const struct toml *root;
    enum config_source source;
    struct config draft;
};

static struct section open_top(struct layer *layer, const char *name, const char *const *keys) {
    return section_open(&layer->settings, toml_member(layer->root, name), name, keys);
}

/* False, with a warning, when a project's file sets a key that is the user's to set. */
static bool may_set(struct layer *layer, const struct section *section, const char *key) {
    const struct toml *value = toml_member(section->table, key);
    if (value && layer->source == CONFIG_FROM_PROJECT) {
        settings_warn(&layer->settings, value,
                      "%s.%s is ignored in a project's file: set it in "
                      "~/.config/reflect/reflect.toml",
                      section->name, key);
        return false;
    }
    return true;
}

static void read_storage(struct layer *layer) {
    struct section storage = open_top(layer, "storage", LIST("path", "backend"));
    const struct toml *path = toml_member(storage.table, "path");
    if (path) {
        section_text(&storage, "path", &layer->draft.storage_path);
        layer->draft.storage_path_source = layer->source;
        layer->draft.storage_path_line = path->line;
    }
    int backend = section_choice(&storage, "backend", LIST("sqlite", "semantic", "ctxgraph"));
    if (backend >= 0) {
        layer->draft.is_semantic = backend > 0;
    }
}

static void read_semantic(struct layer *layer) {
    struct section semantic = open_top(layer, "semantic", LIST("model", "fusion"));
    if (may_set(layer, &semantic, "model")) {
        section_text(&semantic, "model", &layer->draft.model);
    }
    int fusion = section_choice(&semantic, "fusion", LIST("weighted", "rrf"));
    if (fusion >= 0) {
        layer->draft.fusion = fusion ? FUSION_RRF : FUSION_WEIGHTED;
    }
}

static void read_recall(struct layer *layer) {
    struct section recall =
        open_top(layer, "recall", LIST("default_limit", "dedup_threshold", "on_prompt"));
    section_count(&recall, "default_limit", &layer->draft.default_limit);
    section_fraction(&recall, "dedup_threshold", &layer->draft.dedup_threshold);
    section_flag(&recall, "on_prompt", &layer->draft.on_prompt);
}

static void read_security(struct layer *layer) {
    struct section security = open_top(layer, "security", LIST("allow_commands"));
    if (may_set(layer, &security, "allow_commands")) {
        section_flag(&security, "allow_commands", &layer->draft.allow_commands);
    }
}

static void read_hook(struct layer *layer) {
    struct section hook = open_top(layer, "hook", LIST("learn"));
    section_flag(&hook, "learn", &layer->draft.learns_remedies);
}

static void read_share(struct layer *layer) {
    struct section share =
        open_top(layer, "share", LIST("file", "name", "remedies", "remote", "author"));
    section_text(&share, "file", &layer->draft.share_file);
    section_name(&share, "name", &layer->draft.share_name);
    section_flag(&share, "remedies", &layer->draft.shares_remedies);
    if (may_set(layer, &share, "remote")) {
        section_text(&share, "remote", &layer->draft.share_remote);
    }
    if (may_set(layer, &share, "author")) {
        section_flag(&share, "author", &layer->draft.records_author);
    }
}

/* A copy of an array with room for `extra` more items, or NULL after a fault. */
static void *copy_with_room(struct layer *layer, const void *items, size_t count, size_t extra,
                            size_t item_size) {
    void *copy = settings_alloc(&layer->settings, (count + extra) * item_size);
    return copy && count ? memcpy(copy, items, count * item_size) : copy;
}

static void read_parser(struct layer *layer, const struct section *section, const char **parser) {
    if (!toml_member(section->table, "parser")) {
        return;
    }
    struct arena arena = {0};
    const char **names = NULL;
    struct settings *settings = &layer->settings;
    if (settings->code == SQLITE_OK) {
        settings->code = format_names(&layer->draft, &arena, &names, settings->error);
    }
    if (settings->code == SQLITE_OK && section_choice(section, "parser", names) >= 0) {
        section_name(section, "parser", parser);
    }
    arena_free(&arena);
}

static void read_evaluator(struct layer *layer, const struct toml *table) {
    struct config *draft = &layer->draft;
    if (!is_plain_name(table->key)) {
        settings_fail(&layer->settings, table,
                      "an evaluator's name must be 1 to 200 bytes with no control character");
    }
    char *name = copy_with_room(layer, table->key.data, table->key.size, 1, 1);
    if (!name) {
        return;
    }
    const struct evaluator *known = config_evaluator(draft, name);
    size_t index = known ? (size_t)(known - draft->evaluators) : draft->evaluator_count++;
    struct evaluator *evaluator = &draft->evaluators[index];
    if (!known) {
        *evaluator = (struct evaluator){.name = name, .timeout_secs = DEFAULT_TIMEOUT_SECS};
    }
    char label[sizeof "eval." + LONGEST_NAME];
    (void)snprintf(label, sizeof label, "eval.%s", name);
    struct section section = section_open(&layer->settings, table, label,
                                          LIST("command", "timeout_secs", "parser", "cwd"));
    section_text(&section, "cwd", &evaluator->cwd);
    section_text(&section, "command", &evaluator->command);
    section_count(&section, "timeout_secs", &evaluator->timeout_secs);
    read_parser(layer, &section, &evaluator->parser);
    if (!evaluator->command) {
        settings_fail(&layer->settings, table, "%s needs a command", label);
    }
}

static void read_evaluators(struct layer *layer) {
    struct config *draft = &layer->draft;
    const struct toml *all = open_top(layer, "eval", NULL).table;
    if (!all) {
        return;
    }
    size_t count = toml_count(all);
    if (count > MOST_EVALUATORS) {
        settings_fail(&layer->settings, all, "more than %d evaluators", MOST_EVALUATORS);
    }
    draft->evaluators = copy_with_room(layer, draft->evaluators, draft->evaluator_count, count,
                                       sizeof *draft->evaluators);
    for (const struct toml *table = all->first; table && draft->evaluators; table = table->next) {
        read_evaluator(layer, table);
    }
}

/* Compiles it just as the classifier will. */
static void check_regex(struct layer *layer, const struct toml *regex) {
    struct regex_engine *engine = regex_engine_new();
    struct regex *compiled = NULL;
    struct error fault;
    int code = engine ? regex_compile(engine, regex->string, REGEX_CUSTOM, &compiled, &fault)
                      : SQLITE_NOMEM;
    if (code == SQLITE_NOMEM) {
        layer->settings.code = error_no_memory(layer->settings.error);
    } else if (code != SQLITE_OK) {
        settings_fail(&layer->settings, regex, "patterns.regex is broken: %s", fault.message);
    }
    regex_engine_free(engine);
}

static void read_pattern(struct layer *layer, const struct toml *table,
                         struct custom_pattern *pattern) {
    struct section section =
        section_open(&layer->settings, table, "patterns",
                     LIST("evaluator", "regex", "id", "category", "description"));
    section_name(&section, "evaluator", &pattern->evaluator);
    section_text(&section, "regex", &pattern->regex);
    section_name(&section, "id", &pattern->id);
    section_name(&section, "category", &pattern->category);
    section_text(&section, "description", &pattern->description);
    if (pattern->regex && layer->settings.code == SQLITE_OK) {
        check_regex(layer, toml_member(table, "regex"));
    }
    const char *const *required = LIST("regex", "id", "category");
    for (; *required; required++) {
        if (!toml_member(table, *required)) {
            settings_fail(&layer->settings, table, "the pattern has no %s", *required);
        }
    }
}

/* Whether one of `earlier` takes every message that `pattern` could. */
static bool is_shadowed(const struct custom_pattern *pattern, const struct custom_pattern *earlier,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(earlier[i].regex, pattern->regex) == 0 &&
            span_same(span_of(earlier[i].evaluator), span_of(pattern->evaluator))) {
            return true;
        }
    }
    return false;
}

/* A later file's patterns are tried first. */
static void read_patterns(struct layer *layer) {
    struct config *draft = &layer->draft;
    const struct toml *all = toml_member(layer->root, "patterns");
    if (!all) {
        return;
    }
    size_t added = toml_count(all);
    if (all->type != TOML_ARRAY) {
        settings_fail(&layer->settings, all, "write each pattern under [[patterns]]");
    } else if (added > MOST_PATTERNS) {
        settings_fail(&layer->settings, all, "more than %d patterns", MOST_PATTERNS);
    }
    struct custom_pattern *patterns =
        settings_alloc(&layer->settings, (added + draft->pattern_count) * sizeof *patterns);
    if (!patterns) {
        return;
    }
    size_t count = 0;
    for (const struct toml *table = all->first; table; table = table->next) {
        read_pattern(layer, table, &patterns[count++]);
    }
    for (size_t i = 0; i < draft->pattern_count && layer->settings.code == SQLITE_OK; i++) {
        if (!is_shadowed(&draft->patterns[i], patterns, added)) {
            patterns[count++] = draft->patterns[i];
        }
    }
    draft->patterns = patterns;
    draft->pattern_count = count;
}

static void keep_warnings(struct layer *layer) {
    struct config *draft = &layer->draft;
    size_t added = layer->settings.warning_count;
    if (!added) {
        return;
    }
    draft->warnings =
        copy_with_room(layer, draft->warnings, draft->warning_count, added, sizeof(char *));
    for (size_t i = 0; i < added && draft->warnings; i++) {
        draft->warnings[draft->warning_count++] = layer->settings.warnings[i];
    }
}

static int apply_tree(struct config *config, const struct toml *root, const char *file_name,
                      enum config_source source, struct error *error) {
    struct layer layer = {
        .settings = {.arena = &config->arena, .file_name = file_name, .error = error},
        .root = root,
        .source = source,
        .draft = *config,
    };
    section_open(&layer.settings, root, "",
                 LIST("storage", "semantic", "recall", "security", "hook", "share", "eval",
                      "patterns", "formats"));
    read_storage(&layer);
    read_semantic(&layer);
    read_recall(&layer);
    read_security(&layer);
    read_hook(&layer);
    read_share(&layer);
    formats_read(&layer.settings, toml_member(root, "formats"), &layer.draft);
    read_evaluators(&layer);
    read_patterns(&layer);
    keep_warnings(&layer);

    config->arena.failed = false; /* already reported, and the next file may fit */
    if (layer.settings.code == SQLITE_OK) {
        layer.draft.arena = config->arena;
        *config = layer.draft;
    }
    return layer.settings.code;
}

int config_apply(struct config *config, struct span toml, const char *file_name,
                 enum config_source source, struct error *error) {
    struct decoder decoder = {0};
    toml = toml.size <= TOML_MAX_SIZE ? decoder_feed(&decoder, toml, true) : toml;
    struct arena tree = {0};
    struct toml *root = NULL;
    int code = decoder_failed(&decoder) ? error_no_memory(error)
                                        : toml_parse(&tree, toml, file_name, &root, error);
    if (code == SQLITE_OK) {
        code = apply_tree(config, root, file_name, source, error);
    }
    arena_free(&tree);
    decoder_free(&decoder);
    return code;
}
