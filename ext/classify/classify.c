#include "classify/classify.h"

#include "base/buffer.h"
#include "base/utf8.h"
#include "classify/index.h"
#include "classify/message.h"
#include "classify/slug.h"
#include "parse/catalog.h"

/* Of a longer message, rules see the start and the end: a traceback names its error last. */
enum { MOST_BYTES_MATCHED = 4096 };

/* A regex that is slow on one message may be so on thousands. */
enum { MOST_OVERRUNS = 10 };

struct custom_regex {
    struct regex *regex; /* compiled on first use */
    int overruns;
};

struct classifier {
    const struct config *config;
    struct regex_engine *engine;
    struct rule_index *index;
    struct buffer subject; /* the text that regexes run on, when it is not the message itself */
    struct buffer strings; /* those of the last pattern given */
    struct catalog *catalog;
    struct error warning;
    struct custom_regex custom[]; /* one for each of the config's patterns */
};

struct classifier *classifier_new(const struct config *config) {
    size_t size = sizeof(struct classifier) + config->pattern_count * sizeof(struct custom_regex);
    struct classifier *classifier = sqlite3_malloc64(size);
    if (!classifier) {
        return NULL;
    }
    memset(classifier, 0, size);
    classifier->config = config;
    classifier->engine = regex_engine_new();
    classifier->index = rule_index_new(classifier->engine);
    if (!classifier->engine || !classifier->index) {
        classifier_free(classifier);
        return NULL;
    }
    return classifier;
}

void classifier_free(struct classifier *classifier) {
    if (classifier) {
        catalog_release(classifier->catalog);
        rule_index_free(classifier->index);
        regex_engine_free(classifier->engine);
        buffer_free(&classifier->subject);
        buffer_free(&classifier->strings);
        sqlite3_free(classifier);
    }
}

const struct config *classifier_config(const struct classifier *classifier) {
    return classifier->config;
}

int classifier_catalog(struct classifier *classifier, struct catalog **catalog,
                       struct error *error) {
    int code = classifier->catalog ? SQLITE_OK
                                   : catalog_new(classifier->config, &classifier->catalog, error);
    *catalog = classifier->catalog;
    return code;
}

struct error classifier_take_warning(struct classifier *classifier) {
    struct error warning = classifier->warning;
    classifier->warning.message[0] = '\0';
    for (size_t i = 0; i < classifier->config->pattern_count; i++) {
        classifier->custom[i].overruns = 0;
    }
    return warning;
}

/* Frees a buffer that failed, so that the next call starts afresh. */
static int check_buffer(struct buffer *buffer, struct error *error) {
    if (buffer->failed) {
        buffer_free(buffer);
        return error_no_memory(error);
    }
    return SQLITE_OK;
}

/* Gives "label: text", or the text alone, within the size that regexes may see. */
static int make_subject(struct classifier *classifier, struct span label, struct span text,
                        struct span *subject, struct error *error) {
    if (!label.size && text.size <= MOST_BYTES_MATCHED) {
        *subject = text;
        return SQLITE_OK;
    }
    struct buffer *out = &classifier->subject;
    buffer_truncate(out, 0);
    buffer_add(out, utf8_prefix(label, MOST_BYTES_MATCHED / 2));
    if (label.size && text.size) {
        buffer_add_text(out, ": ");
    }
    if (text.size > MOST_BYTES_MATCHED) {
        buffer_add(out, utf8_prefix(text, MOST_BYTES_MATCHED / 2));
        buffer_add_text(out, "\n...");
        text = span_from(text, text.size - MOST_BYTES_MATCHED / 2);
    }
    buffer_add(out, text);
    *subject = buffer_span(out);
    return check_buffer(out, error);
}

static struct pattern pattern_of_custom(const struct custom_pattern *custom) {
    return (struct pattern){custom->id, custom->category,
                            custom->description ? custom->description : custom->id, false};
}

static int give_rule(struct classifier *classifier, const struct rule *rule,
                     struct pattern *pattern, struct error *error) {
    const struct span parts[] = {rule->id, rule->category, rule->description};
    const char **fields[] = {&pattern->id, &pattern->category, &pattern->description};
    struct buffer *strings = &classifier->strings;
    buffer_truncate(strings, 0);
    if (!buffer_reserve(strings, parts[0].size + parts[1].size + parts[2].size + COUNT_OF(parts))) {
        return check_buffer(strings, error);
    }
    char *next = strings->data;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *fields[i] = memcpy(next, parts[i].data, parts[i].size);
        next[parts[i].size] = '\0';
        next += parts[i].size + 1;
    }
    pattern->is_broad = rule->is_broad;
    return SQLITE_OK;
}

/* A pattern for a parser also serves the configured evaluators that use that parser. */
static bool serves(const struct config *config, const struct custom_pattern *custom,
                   const char *name) {
    if (!custom->evaluator || !name) {
        return !custom->evaluator;
    }
    if (strcmp(custom->evaluator, name) == 0) {
        return true;
    }
    const struct evaluator *evaluator = config_evaluator(config, name);
    return evaluator && evaluator->parser && strcmp(custom->evaluator, evaluator->parser) == 0;
}

/* Tries the message, and then "code: message". */
static int search_custom(struct classifier *classifier, size_t number,
                         const struct error_facts *facts, bool *found, struct error *error) {
    struct regex **regex = &classifier->custom[number].regex;
    struct span source = span_of(classifier->config->patterns[number].regex);
    int code =
        *regex ? SQLITE_OK : regex_compile(classifier->engine, source, REGEX_CUSTOM, regex, error);
    const struct span labels[] = {{0}, span_of(facts->code)};
    for (size_t i = 0; i < (labels[1].size ? 2U : 1U) && code == SQLITE_OK && !*found; i++) {
        struct span subject;
        code = make_subject(classifier, labels[i], span_of(facts->message), &subject, error);
        if (code == SQLITE_OK) {
            code = regex_search(*regex, subject, found, error);
        }
    }
    return code;
}

static int match_custom(struct classifier *classifier, const struct error_facts *facts,
                        struct pattern *pattern, struct error *error) {
    const struct config *config = classifier->config;
    for (size_t i = 0; i < config->pattern_count && !pattern->id; i++) {
        const struct custom_pattern *custom = &config->patterns[i];
        bool found = false;
        int code = serves(config, custom, facts->evaluator) &&
                           classifier->custom[i].overruns < MOST_OVERRUNS
                       ? search_custom(classifier, i, facts, &found, error)
                       : SQLITE_OK;
        if (code == SQLITE_ERROR) {
            classifier->custom[i].overruns++;
            error_set(&classifier->warning, code,
                      "the regex of pattern '%s' was skipped (%s): simplify it", custom->id,
                      error->message);
        } else if (code != SQLITE_OK) {
            return code;
        }
        if (found) {
            *pattern = pattern_of_custom(custom);
        }
    }
    return SQLITE_OK;
}

/* LANGUAGE_COUNT when the evaluator's errors may be in any. */
static enum language language_of(const struct catalog *catalog, const char *evaluator) {
    const struct format *format = catalog_find(catalog, span_of(evaluator));
    enum language language = format && format->language ? 0 : LANGUAGE_COUNT;
    while (language < LANGUAGE_COUNT && strcmp(language_name(language), format->language) != 0) {
        language++;
    }
    return language;
}

static int match_built_in(struct classifier *classifier, const struct error_facts *facts,
                          struct pattern *pattern, struct error *error) {
    struct catalog *catalog = NULL;
    int code = classifier_catalog(classifier, &catalog, error);
    if (code != SQLITE_OK) {
        return code;
    }
    enum language language = language_of(catalog, facts->evaluator);
    language_set languages = language == LANGUAGE_COUNT
                                 ? ALL_LANGUAGES
                                 : (1U << language) | (1U << LANGUAGE_ENVIRONMENT);
    struct message message = message_parse(facts);
    struct span subject;
    const struct rule *rule = NULL;
    code =
        make_subject(classifier, exception_name(message.exception), message.text, &subject, error);
    if (code == SQLITE_OK) {
        code = rule_index_match(classifier->index, languages, message.code, subject, &rule, error);
    }
    if (code != SQLITE_OK) {
        return code;
    }
    if (rule) {
        return give_rule(classifier, rule, pattern, error);
    }
    buffer_truncate(&classifier->strings, 0);
    *pattern = pattern_from_code(&message, language, &classifier->strings);
    return check_buffer(&classifier->strings, error);
}

int classify(struct classifier *classifier, const struct error_facts *facts,
             struct pattern *pattern, struct error *error) {
    *pattern = (struct pattern){0};
    int code = match_custom(classifier, facts, pattern, error);
    return code != SQLITE_OK || pattern->id ? code
                                            : match_built_in(classifier, facts, pattern, error);
}

int classifier_find(struct classifier *classifier, const char *id, struct pattern *pattern,
                    struct error *error) {
    *pattern = (struct pattern){0};
    const struct config *config = classifier->config;
    for (size_t i = 0; i < config->pattern_count; i++) {
        if (strcmp(config->patterns[i].id, id) == 0) {
            *pattern = pattern_of_custom(&config->patterns[i]);
            return SQLITE_OK;
        }
    }
    struct rule rule;
    return rule_find(span_of(id), &rule) ? give_rule(classifier, &rule, pattern, error) : SQLITE_OK;
}
