/* SQL that names errors. */
#include "base/json.h"
#include "classify/rules.h"
#include "session/binding.h"

static struct error_facts facts_of(struct sql_call *call) {
    return (struct error_facts){sql_text(call, 0).data, sql_text(call, 1).data,
                                sql_text(call, 2).data, sql_text(call, 3).data};
}

/* reflect_classify(evaluator, message [, code]) */
static int classify_error(struct sql_call *call) {
    struct error_facts facts = facts_of(call);
    struct classifier *classifier = NULL;
    struct pattern pattern = {0};
    int code = session_classifier(call->session, &classifier, &call->error);
    if (code == SQLITE_OK) {
        code = classify(classifier, &facts, &pattern, &call->error);
        struct error warning = classifier_take_warning(classifier);
        if (warning.message[0]) {
            sqlite3_log(SQLITE_WARNING, "reflect: %s", warning.message);
        }
    }
    return code == SQLITE_OK ? sql_give_text(call, span_of(pattern.id)) : code;
}

/* reflect_fingerprint(evaluator, message [, code [, test]]) */
static int fingerprint(struct sql_call *call) {
    struct error_facts facts = facts_of(call);
    char key[FINGERPRINT_SIZE];
    fingerprint_of(&facts, key);
    return sql_give_text(call, span_of(key));
}

static int give_list(struct sql_call *call, struct span list) {
    struct buffer json = {0};
    buffer_add_char(&json, '[');
    for (struct span item; rule_list_take(&list, &item);) {
        json_add_comma(&json);
        json_add_string(&json, item);
    }
    buffer_add_char(&json, ']');
    return sql_give_json(call, SQLITE_OK, &json);
}

static int give_rule(struct sql_call *call, const struct rule *rule) {
    bool failed = sql_give_text(call, rule->id) ||
                  sql_give_text(call, span_of(language_name(rule->language))) ||
                  sql_give_text(call, rule->category) || sql_give_text(call, rule->description) ||
                  give_list(call, rule->codes) || give_list(call, rule->regexes) ||
                  sql_give_text(call, rule->example) || sql_give_int(call, rule->is_broad);
    return failed ? SQLITE_NOMEM : SQLITE_OK;
}

/* reflect_rules([slug]): the built-in rules in the order they are tried, or the one named. */
static int list_rules(struct sql_call *call) {
    struct rule rule;
    if (call->arguments[0]) {
        return rule_find(sql_text(call, 0), &rule) ? give_rule(call, &rule) : SQLITE_OK;
    }
    int code = SQLITE_OK;
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        struct rule_reader reader = rule_reader_open(language);
        while (code == SQLITE_OK && rule_reader_next(&reader, &rule)) {
            code = give_rule(call, &rule);
        }
    }
    return code;
}

static const struct sql_function functions[] = {
    {"reflect_classify", 2, 3, SQL_HARMLESS, classify_error},
    {"reflect_fingerprint", 2, 4, SQL_PURE, fingerprint},
    {0},
};

static const struct sql_table tables[] = {
    {"reflect_rules", "id, language, category, description, codes, regexes, example, is_broad",
     "slug", 0, list_rules},
    {0},
};

const struct bindings classify_bindings = {.functions = functions, .tables = tables};
