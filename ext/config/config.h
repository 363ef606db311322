/* The settings of reflect.toml. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct evaluator {
    const char *name;
    const char *command;
    const char *parser; /* NULL: the parser called `name`, else auto */
    int timeout_secs;
    const char *cwd; /* as written, from the project's root; NULL for the root itself */
};

struct custom_pattern {
    const char *evaluator; /* NULL: any */
    const char *regex;     /* known to compile */
    const char *id;
    const char *category;
    const char *description; /* may be NULL */
};

/* One [[formats]] table, checked. A key with a list of values stands once for each. */
struct custom_format {
    struct format_key {
        const char *name;
        const char *value;
    } * keys;
    size_t key_count;
};

enum fusion { FUSION_WEIGHTED, FUSION_RRF };

/* A project's file arrives with a clone, so some keys are not for it to set. */
enum config_source { CONFIG_FROM_USER, CONFIG_FROM_PROJECT };

struct config {
    struct arena arena;
    const char *storage_path; /* as written; NULL when no file set it */
    enum config_source storage_path_source;
    int storage_path_line;
    bool is_semantic;
    const char *model; /* as written; NULL when no file set it */
    enum fusion fusion;
    int default_limit;
    double dedup_threshold;
    bool on_prompt;
    bool allow_commands;
    bool learns_remedies;
    const char *share_file; /* as written; this and the next two are NULL when no file set them */
    const char *share_name;
    const char *share_remote;
    bool shares_remedies;
    bool records_author;
    struct evaluator *evaluators; /* the built-in ones too */
    size_t evaluator_count;
    struct custom_pattern *patterns; /* in the order to try them */
    size_t pattern_count;
    struct custom_format *formats; /* in the order to try them */
    size_t format_count;
    const char **warnings;
    size_t warning_count;
};

/* Fills in the defaults. Free the config whatever this returns. */
int config_init(struct config *config, struct error *error);

/* Lays a file over the config, all or nothing. Messages name `file_name` and the line. */
int config_apply(struct config *config, struct span toml, const char *file_name,
                 enum config_source source, struct error *error);

/* NULL for an unknown name. */
const struct evaluator *config_evaluator(const struct config *config, const char *name);

void config_free(struct config *config);
