/* format_literals: checks the prefilter of the formats against their regexes.
 *   format_literals           lists each built-in pattern that must be tried on every line
 *   format_literals FILE...   lists each line that a pattern matches although the prefilter hid it
 * A reflect.toml on stdin adds formats. */
#include "parse/catalog.h"

#include <stdio.h>
#include <stdlib.h>

static void require(int code, const struct error *error) {
    if (code != SQLITE_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static bool is_candidate(const struct line_pattern *candidate, const struct line_pattern *pattern) {
    while (candidate && candidate != pattern) {
        candidate = candidate->next_candidate;
    }
    return candidate != NULL;
}

static void check_line(struct catalog *catalog, struct span line, bool lists_candidates) {
    const struct line_pattern *candidates = prefilter_search(catalog->prefilter, line);
    for (size_t i = 0; i < catalog->pattern_count; i++) {
        struct line_pattern *pattern = catalog->patterns[i];
        struct error error;
        bool is_listed = is_candidate(candidates, pattern);
        if (!lists_candidates) {
            is_listed = !is_listed && pattern->role <= ROLE_COMMAND &&
                        regex_search(pattern->regex, line, &is_listed, &error) == SQLITE_OK &&
                        is_listed;
        }
        if (is_listed && (pattern->role != ROLE_COMMAND || !lists_candidates)) {
            printf("%s: %.*s\t%.*s\n", pattern->entry->format->name, SPAN_FORMAT(pattern->source),
                   SPAN_FORMAT(line));
        }
    }
}

static struct buffer read_all(FILE *file) {
    struct buffer text = {0};
    for (int c = 0; file && (c = fgetc(file)) != EOF;) {
        buffer_add_char(&text, (char)c);
    }
    if (!file || fclose(file) != 0) {
        exit(1);
    }
    return text;
}

int main(int argc, char **argv) {
    struct error error;
    struct config config;
    struct catalog *catalog = NULL;
    struct buffer text = read_all(stdin);
    require(config_init(&config, &error), &error);
    require(config_apply(&config, buffer_span(&text), "stdin", CONFIG_FROM_USER, &error), &error);
    require(catalog_new(&config, &catalog, &error), &error);
    require(catalog_prepare(catalog, &error), &error);
    for (size_t i = 0; i < catalog->pattern_count; i++) {
        require(pattern_compile(catalog->patterns[i], catalog->engine, &catalog->arena, &error),
                &error);
    }
    if (argc == 1) {
        check_line(catalog, span_of(""), true);
    }
    for (int i = 1; i < argc; i++) {
        buffer_free(&text);
        text = read_all(fopen(argv[i], "rb"));
        for (struct span rest = buffer_span(&text); rest.size;) {
            check_line(catalog, span_trim_end(span_take_until(&rest, '\n')), false);
        }
    }
    buffer_free(&text);
    catalog_release(catalog);
    config_free(&config);
    return 0;
}
