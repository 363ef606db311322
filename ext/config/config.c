/* The defaults. config_apply.c lays files over them. */
#include "config/config.h"

static const struct evaluator built_in_evaluators[] = {
    {.name = "cargo_test", .command = "cargo test", .timeout_secs = 60},
    {.name = "pytest", .command = "pytest --tb=short -q", .timeout_secs = 120},
    {.name = "eslint", .command = "npx eslint . --format stylish", .timeout_secs = 60},
    {.name = "tsc", .command = "npx tsc --noEmit", .timeout_secs = 60},
    {.name = "go_test", .command = "go test ./...", .timeout_secs = 120},
    {.name = "jest", .command = "npx jest", .timeout_secs = 120},
    {.name = "vitest", .command = "npx vitest run", .timeout_secs = 120},
    {.name = "mypy", .command = "mypy .", .timeout_secs = 120},
    {.name = "ruff", .command = "ruff check .", .timeout_secs = 60},
    {.name = "maven", .command = "mvn -B test", .timeout_secs = 300},
    {.name = "python", .command = "python3 -m unittest", .timeout_secs = 120},
    {.name = "node", .command = "node --test", .timeout_secs = 120},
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
