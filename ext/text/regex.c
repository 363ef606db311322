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
    bool is_jitted;
};

struct regex_engine {
    pcre2_general_context *memory;
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
    pcre2_match_data *match;
    struct regex *regexes;
    const PCRE2_SIZE *offsets; /* of the groups, within `match` */
    int groups_set;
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
        engine->match = pcre2_match_data_create(REGEX_MOST_GROUPS + 1, engine->memory);
    }
    if (!engine->compiling || !engine->matching || !engine->match) {
        regex_engine_free(engine);
        return NULL;
    }
    engine->offsets = pcre2_get_ovector_pointer(engine->match);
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
    /* Formats do without PCRE2_MATCH_INVALID_UTF: with it, and without UCP, the machine code of
     * PCRE2 10.42 takes no character beyond ASCII for \S, \W or \D, so results would change as a
     * regex grew hot. */
    enum { FORMAT = PCRE2_UTF | PCRE2_DUPNAMES | PCRE2_NO_AUTO_CAPTURE };
    static const uint32_t options_by_kind[] = {
        [REGEX_BUILT_IN] = PCRE2_CASELESS | PCRE2_MULTILINE,
        [REGEX_CUSTOM] = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_UCP | PCRE2_AUTO_CALLOUT,
        [REGEX_FORMAT] = FORMAT,
        [REGEX_CUSTOM_FORMAT] = FORMAT | PCRE2_AUTO_CALLOUT,
    };
    uint32_t options = options_by_kind[kind];
    int fault = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size, options, &fault,
                                     &offset, engine->compiling);
    if (!code && fault == PCRE2_ERROR_PATTERN_TOO_LARGE && options & PCRE2_AUTO_CALLOUT) {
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
    **regex = (struct regex){engine, engine->regexes, code, SEARCHES_BEFORE_JIT, false};
    engine->regexes = *regex;
    return SQLITE_OK;
}

static bool is_ascii(struct span text) {
    uint64_t bits = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        bits |= word;
    }
    for (; at < text.size; at++) {
        bits |= (unsigned char)text.data[at];
    }
    return !(bits & 0x8080808080808080U);
}

static int run(const struct regex *regex, struct span text, uint32_t options) {
    struct regex_engine *engine = regex->engine;
    engine->steps_left = MAX_STEPS;
    text = text.data ? text : span_of("");
    PCRE2_SPTR subject = (PCRE2_SPTR)text.data;
    /* The direct way into the machine code does not check that the text is UTF-8. */
    bool is_direct = regex->is_jitted && !options && is_ascii(text);
    return (is_direct ? pcre2_jit_match : pcre2_match)(regex->code, subject, text.size, 0, options,
                                                       engine->match, engine->matching);
}

int regex_search(struct regex *regex, struct span text, bool *found, struct error *error) {
    if (regex->searches_before_jit > 0 && --regex->searches_before_jit == 0) {
        size_t size = 0; /* which stays 0 for a regex that stays interpreted */
        (void)pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
        pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &size);
        regex->is_jitted = size > 0;
    }
    int result = run(regex, text, 0);
    if (result <= PCRE2_ERROR_UTF8_ERR1 && result >= PCRE2_ERROR_UTF8_ERR21) {
        text = span_head(text, pcre2_get_startchar(regex->engine->match));
        result = run(regex, text, 0);
    }
    if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
        result = run(regex, text, PCRE2_NO_JIT);
    }
    regex->engine->groups_set = result;
    *found = result >= 0;
    return *found || result == PCRE2_ERROR_NOMATCH ? SQLITE_OK : report(result, error);
}

size_t regex_group_count(const struct regex *regex) {
    uint32_t count = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return count;
}

struct span regex_group_name(const struct regex *regex, size_t number) {
    uint32_t count = 0;
    uint32_t row_size = 0;
    PCRE2_SPTR row = NULL;
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &row_size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, (void *)&row);
    for (; count; count--, row += row_size) { /* two bytes of number, then the name */
        if ((size_t)(row[0] << 8 | row[1]) == number) {
            return span_of((const char *)row + 2);
        }
    }
    return (struct span){0};
}

struct span regex_group(const struct regex *regex, struct span text, size_t number) {
    const PCRE2_SIZE *pair = regex->engine->offsets + 2 * number;
    if ((int)number >= regex->engine->groups_set || pair[0] == PCRE2_UNSET) {
        return (struct span){0};
    }
    return span_from(span_head(text, pair[1]), pair[0]);
}
