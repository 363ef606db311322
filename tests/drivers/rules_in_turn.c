/* The plain way to use the rule pack, as a reference for the index: every regex compiled to machine
 * code beforehand and tried in turn. Reads a JSON array of {evaluator, message, code} from stdin.
 *
 *   rules_in_turn compare   checks that the index picks the same rule for each message's text
 *   rules_in_turn time      prints the CPU seconds for a message, through SQL: ours, then in turn
 */
#include "base/json.h"
#include "classify/index.h"
#include "session/session.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>
#include <time.h>

enum { MOST_RULES = 2000, MOST_REGEXES = 32, ROUNDS = 15 };

static struct compiled_rule {
    struct rule rule;
    pcre2_code *regexes[MOST_REGEXES + 1];
    struct span codes[MOST_REGEXES + 1];
} pack[MOST_RULES];
static size_t pack_size;
static pcre2_match_data *match;

static bool compile_rule(struct compiled_rule *compiled) {
    struct span item;
    struct span list = compiled->rule.regexes;
    for (size_t i = 0; rule_list_take(&list, &item); i++) {
        int fault = 0;
        PCRE2_SIZE offset = 0;
        pcre2_code *code = pcre2_compile((PCRE2_SPTR)item.data, item.size,
                                         PCRE2_CASELESS | PCRE2_MULTILINE, &fault, &offset, NULL);
        if (!code || i == MOST_REGEXES) {
            printf("cannot compile %.*s\n", SPAN_FORMAT(item));
            return false;
        }
        (void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
        compiled->regexes[i] = code;
    }
    list = compiled->rule.codes;
    for (size_t i = 0; i < MOST_REGEXES && rule_list_take(&list, &item); i++) {
        compiled->codes[i] = item;
    }
    return true;
}

static bool compile_pack(void) {
    match = pcre2_match_data_create(1, NULL);
    for (enum language language = 0; language < LANGUAGE_COUNT; language++) {
        struct rule_reader reader = rule_reader_open(language);
        while (pack_size < MOST_RULES && rule_reader_next(&reader, &pack[pack_size].rule)) {
            if (!compile_rule(&pack[pack_size++])) {
                return false;
            }
        }
    }
    return match != NULL;
}

static bool fits(const struct compiled_rule *rule, struct span code, struct span text) {
    for (const struct span *listed = rule->codes; code.size && listed->size; listed++) {
        if (span_same(*listed, code)) {
            return true;
        }
    }
    for (pcre2_code *const *regex = rule->regexes; *regex; regex++) {
        if (pcre2_match(*regex, (PCRE2_SPTR)text.data, text.size, 0, 0, match, NULL) >= 0) {
            return true;
        }
    }
    return false;
}

static struct span first_fit(enum language language, struct span code, struct span text) {
    for (size_t i = 0; i < pack_size; i++) {
        enum language own = pack[i].rule.language;
        if ((language == LANGUAGE_COUNT || own == language || own == LANGUAGE_ENVIRONMENT) &&
            fits(&pack[i], code, text)) {
            return pack[i].rule.id;
        }
    }
    return span_of("");
}

static int compare(const struct json *cases, struct error *error) {
    struct regex_engine *engine = regex_engine_new();
    struct rule_index *index = rule_index_new(engine);
    int code = engine && index ? SQLITE_OK : error_no_memory(error);
    for (const struct json *at = json_items(cases); at && code == SQLITE_OK; at = at->next) {
        struct span text = span_of(json_text(json_member(at, "message")));
        struct span expected = first_fit(LANGUAGE_COUNT, span_of(""), text);
        const struct rule *rule = NULL;
        code = rule_index_match(index, ALL_LANGUAGES, span_of("unlisted"), text, &rule, error);
        if (code == SQLITE_OK && !span_same(rule ? rule->id : span_of(""), expected)) {
            code = error_set(error, SQLITE_ERROR, "not %.*s: %s", SPAN_FORMAT(expected), text.data);
        }
    }
    if (code == SQLITE_OK) {
        printf("%zu agree\n", json_count(cases));
    }
    rule_index_free(index);
    regex_engine_free(engine);
    return code;
}

/* LANGUAGE_COUNT for NULL or any other name. */
static enum language language_named(struct span name) {
    enum language language = 0;
    while (language < LANGUAGE_COUNT && !span_is(name, language_name(language))) {
        language++;
    }
    return language;
}

static struct span text_of(sqlite3_value *value) {
    return span_of((const char *)sqlite3_value_text(value));
}

/* in_turn(language, message, code) */
static void classify_in_turn(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    struct span id =
        first_fit(language_named(text_of(values[0])), text_of(values[2]), text_of(values[1]));
    sqlite3_result_text(context, id.data, (int)id.size, SQLITE_STATIC);
}

/* The best of several rounds. Negative when the query fails. */
static double seconds_for(sqlite3 *db, const char *sql) {
    double best = -1;
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) {
            return -1;
        }
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        best = round == 0 || seconds < best ? seconds : best;
    }
    return best;
}

static int measure(const struct json *cases, struct error *error) {
    enum { COPIES = 20 };
    sqlite3 *db = NULL;
    char *load = sqlite3_mprintf(
        "CREATE TABLE cases AS WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM "
        "copies LIMIT %d) SELECT value ->> 'evaluator' AS evaluator, value ->> 'message' AS "
        "message, value ->> 'code' AS code FROM copies CROSS JOIN json_each(%Q)",
        COPIES, cases->source.data);
    bool failed = sqlite3_open(":memory:", &db) || session_attach(db, error) ||
                  sqlite3_create_function(db, "in_turn", 3, SQLITE_UTF8, NULL, classify_in_turn,
                                          NULL, NULL) ||
                  sqlite3_exec(db, load, NULL, NULL, NULL);
    double ours =
        seconds_for(db, "SELECT count(reflect_classify(evaluator, message, code)) FROM cases");
    double in_turn = seconds_for(db, "SELECT count(in_turn(evaluator, message, code)) FROM cases");
    int code = failed || ours < 0 || in_turn < 0 ? error_set(error, SQLITE_ERROR, "a query failed")
                                                 : SQLITE_OK;
    if (code == SQLITE_OK) {
        double calls = (double)json_count(cases) * COPIES;
        printf("%g %g\n", ours / calls, in_turn / calls);
    }
    sqlite3_free(load);
    sqlite3_close(db);
    return code;
}

int main(int count, char **arguments) {
    if (count != 2 || !compile_pack()) {
        return 2;
    }
    struct buffer input = {0};
    char block[4096];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, stdin);
        buffer_add(&input, (struct span){block, size});
    }
    struct arena arena = {0};
    struct error error;
    struct json *cases = NULL;
    int code = json_parse(&arena, buffer_span(&input), &cases, &error);
    if (code == SQLITE_OK) {
        code = strcmp(arguments[1], "time") == 0 ? measure(cases, &error) : compare(cases, &error);
    }
    if (code != SQLITE_OK) {
        puts(error.message);
    }
    arena_free(&arena);
    buffer_free(&input);
    return code != SQLITE_OK;
}
