/* The defaults. config_apply.c lays files over them. */
#include "config/config.h"

static const struct evaluator built_in_evaluators[] = {
    {"cargo_test", "cargo test", NULL, 60},
    {"pytest", "pytest --tb=short -q", NULL, 120},
    {"eslint", "npx eslint . --format stylish", NULL, 60},
    {"tsc", "npx tsc --noEmit", NULL, 60},
    {"go_test", "go test ./...", NULL, 120},
    {"jest", "npx jest", NULL, 120},
    {"vitest", "npx vitest run", NULL, 120},
    {"mypy", "mypy .", NULL, 120},
    {"ruff", "ruff check .", NULL, 60},
    {"maven", "mvn -B test", NULL, 300},
    {"python", "python3 -m unittest", NULL, 120},
    {"node", "node --test", NULL, 120},
};

int config_init(struct config *config, struct error *error) {
    *config = (struct config){
        .default_limit = 5,
        .dedup_threshold = 0.75,
        .on_prompt = true,
        .learns_remedies = true,
        .records_author = true,
    };
    config->evaluators = arena_alloc(&config->arena, sizeof built_in_evaluators);
    if (!config->evaluators) {
        return error_no_memory(error);
    }
    memcpy(config->evaluators, built_in_evaluators, sizeof built_in_evaluators);
    config->evaluator_count = COUNT_OF(built_in_evaluators);
    return SQLITE_OK;
}

const struct evaluator *config_evaluator(const struct config *config, const char *name) {
    for (size_t i = 0; i < config->evaluator_count; i++) {
        if (strcmp(config->evaluators[i].name, name) == 0) {
            return &config->evaluators[i];
        }
    }
    return NULL;
}

void config_free(struct config *config) {
    arena_free(&config->arena);
    *config = (struct config){0};
}
