#include "text/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    MAX_STEPS = 1000000,
    MAX_HEAP_KIB = 8192,
    SEARCHES_BEFORE_JIT = 40, /* about where compiling to machine code has paid for itself */
};

struct regex {
    struct regex_engine *engine;
    struct regex *next;
    pcre2_code *code;
    int searches_before_jit;
};

struct regex_engine {
    pcre2_general_context *memory;
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    pcre2_match_data *match;
    struct regex *regexes;
    int steps_left;
};

static void *allocate(size_t size, void *unused) {
    (void)unused;
    return sqlite3_malloc64(size);
}

static void release(void *memory, void *unused) {
    (void)unused;
    sqlite3_free(memory);
}

/* PCRE2's own limit starts again at each position of the text, so it does not bound a search. */
static int count_step(pcre2_callout_block *block, void *data) {
    (void)block;
    struct regex_engine *engine = data;
    return --engine->steps_left > 0 ? 0 : PCRE2_ERROR_MATCHLIMIT;
}

struct regex_engine *regex_engine_new(void) {
    struct regex_engine *engine = sqlite3_malloc(sizeof *engine);
    if (!engine) {
        return NULL;
    }
    *engine =
        (struct regex_engine){.memory = pcre2_general_context_create(allocate, release, NULL)};
    if (engine->memory) {
        engine->compiling = pcre2_compile_context_create(engine->memory);
        engine->matching = pcre2_match_context_create(engine->memory);
        engine->match = pcre2_match_data_create(1, engine->memory);
    }
    if (!engine->compiling || !engine->matching || !engine->match) {
        regex_engine_free(engine);
        return NULL;
    }
    pcre2_set_newline(engine->compiling, PCRE2_NEWLINE_ANYCRLF);
    pcre2_set_match_limit(engine->matching, MAX_STEPS);
    pcre2_set_heap_limit(engine->matching, MAX_HEAP_KIB);
    pcre2_set_callout(engine->matching, count_step, engine);
    return engine;
}

void regex_engine_free(struct regex_engine *engine) {
    if (!engine) {
        return;
    }
    while (engine->regexes) {
        struct regex *regex = engine->regexes;
        engine->regexes = regex->next;
        pcre2_code_free(regex->code);
        sqlite3_free(regex);
    }
    pcre2_match_data_free(engine->match);
    pcre2_match_context_free(engine->matching);
    pcre2_compile_context_free(engine->compiling);
    pcre2_general_context_free(engine->memory);
    sqlite3_free(engine);
}

static int report(int fault, struct error *error) {
    if (fault == PCRE2_ERROR_NOMEMORY || fault == PCRE2_ERROR_HEAP_FAILED) {
        return error_no_memory(error);
    }
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(fault, reason, sizeof reason);
    return error_set(error, SQLITE_ERROR, "%s", (const char *)reason);
}

int regex_compile(struct regex_engine *engine, struct span pattern, enum regex_kind kind,
                  struct regex **regex, struct error *error) {
    uint32_t options = kind == REGEX_BUILT_IN
                           ? PCRE2_CASELESS | PCRE2_MULTILINE
                           : PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_AUTO_CALLOUT;
    int fault = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size, options, &fault,
                                     &offset, engine->compiling);
    if (!code && fault == PCRE2_ERROR_PATTERN_TOO_LARGE && kind == REGEX_CUSTOM) {
        /* A long list of words fits only without the counting. PCRE2's own limit still holds. */
        code = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size, options & ~PCRE2_AUTO_CALLOUT,
                             &fault, &offset, engine->compiling);
    }
    if (!code) {
        return report(fault, error);
    }
    *regex = sqlite3_malloc(sizeof **regex);
    if (!*regex) {
        pcre2_code_free(code);
        return error_no_memory(error);
    }
    **regex = (struct regex){engine, engine->regexes, code, SEARCHES_BEFORE_JIT};
    engine->regexes = *regex;
    return SQLITE_OK;
}

static int run(const struct regex *regex, struct span text, uint32_t options) {
    struct regex_engine *engine = regex->engine;
    engine->steps_left = MAX_STEPS;
    return pcre2_match(regex->code, (PCRE2_SPTR)(text.data ? text.data : ""), text.size, 0, options,
                       engine->match, engine->matching);
}

int regex_search(struct regex *regex, struct span text, bool *found, struct error *error) {
    if (regex->searches_before_jit > 0 && --regex->searches_before_jit == 0) {
        (void)pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE); /* else it stays interpreted */
    }
    int result = run(regex, text, 0);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
        result = run(regex, text, PCRE2_NO_JIT);
    }
    *found = result >= 0;
    return *found || result == PCRE2_ERROR_NOMATCH ? SQLITE_OK : report(result, error);
}
