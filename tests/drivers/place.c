/* Prints the place and the config in force as JSON.
 *
 *   place [--prepare] [DIRECTORY]        --prepare also makes the store's folder */
#include "host/place.h"
#include "base/json.h"

#include <stdio.h>

static void add_flag(struct buffer *out, const char *key, bool flag) {
    json_add_key(out, key);
    buffer_add_text(out, flag ? "true" : "false");
}

static void add_lists(struct buffer *out, const struct config *config) {
    buffer_add_text(out, ",\"evaluators\":{");
    for (size_t i = 0; i < config->evaluator_count; i++) {
        const struct evaluator *evaluator = &config->evaluators[i];
        json_add_key(out, evaluator->name);
        buffer_printf(out, "{\"timeout_secs\":%d", evaluator->timeout_secs);
        json_add_member(out, "command", evaluator->command);
        json_add_member(out, "parser", evaluator->parser);
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "},\"patterns\":[");
    for (size_t i = 0; i < config->pattern_count; i++) {
        json_add_comma(out);
        buffer_add_char(out, '{');
        json_add_member(out, "id", config->patterns[i].id);
        json_add_member(out, "regex", config->patterns[i].regex);
        json_add_member(out, "evaluator", config->patterns[i].evaluator);
        json_add_member(out, "category", config->patterns[i].category);
        buffer_add_char(out, '}');
    }
    buffer_add_text(out, "],\"warnings\":[");
    for (size_t i = 0; i < config->warning_count; i++) {
        json_add_comma(out);
        json_add_string(out, span_of(config->warnings[i]));
    }
    buffer_add_char(out, ']');
}

static void add_config(struct buffer *out, const struct config *config) {
    json_add_member(out, "model", config->model);
    json_add_member(out, "fusion", config->fusion == FUSION_RRF ? "rrf" : "weighted");
    add_flag(out, "is_semantic", config->is_semantic);
    add_flag(out, "on_prompt", config->on_prompt);
    add_flag(out, "allow_commands", config->allow_commands);
    buffer_printf(out, ",\"default_limit\":%d,\"dedup_threshold\":%g", config->default_limit,
                  config->dedup_threshold);
    add_lists(out, config);
}

int main(int count, char **words) {
    bool prepares = count > 1 && strcmp(words[1], "--prepare") == 0;
    struct place place = {0};
    struct config config;
    struct error error;
    int code = config_init(&config, &error);
    code = code == SQLITE_OK ? place_find(&place, words[1 + prepares], &error) : code;
    code = code == SQLITE_OK ? place_configure(&place, &config, &error) : code;
    code = code == SQLITE_OK && prepares ? place_prepare_store(&place, &error) : code;

    struct buffer out = {0};
    buffer_add_char(&out, '{');
    json_add_member(&out, "error", code == SQLITE_OK ? NULL : error.message);
    json_add_member(&out, "checkout", place.checkout);
    json_add_member(&out, "root", place.root);
    json_add_member(&out, "store", place.store);
    add_flag(&out, "store_is_in_project", place.store_is_in_project);
    add_config(&out, &config);
    printf("%s}\n", buffer_text(&out));
    buffer_free(&out);
    config_free(&config);
    place_free(&place);
    return code != SQLITE_OK;
}
