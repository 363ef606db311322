#include "classify/index.h"

#include "classify/literal.h"
#include "classify/message.h"

enum {
    GRAM_BITS = 13,
    CODE_BUCKETS = 512,
    MOST_PROBES = 4096, /* of all languages together; the links between them are 16 bits */
    PROBES_IN_BLOCK = 64,
    RANKS_IN_LANGUAGE = MOST_PROBES,
};

/* One regex of one rule. */
struct probe {
    const struct rule *rule;
    struct span source;
    struct literal literal;
    struct regex *regex;      /* compiled on first use */
    struct probe *next_found; /* among those whose literal is in the current text */
    uint64_t found_in;        /* the number of the last search that found the literal */
    uint32_t rank;            /* the lowest is tried first */
    uint16_t next_in_bucket;  /* a probe's number; 0 ends the chain */
    uint16_t gram_offset;     /* where in the literal the bytes that chose the bucket are */
};

struct code_entry {
    struct span name;
    const struct rule *rule;
    struct code_entry *next;
};

struct rule_index {
    struct arena arena;
    struct regex_engine *engine;
    language_set loaded;
    uint64_t searches;
    size_t probe_count;
    struct probe *probe_blocks[MOST_PROBES / PROBES_IN_BLOCK];
    struct code_entry *codes[CODE_BUCKETS];
    uint16_t grams[1 << GRAM_BITS];
};

struct rule_index *rule_index_new(struct regex_engine *engine) {
    struct rule_index *index = sqlite3_malloc(sizeof *index);
    if (index) {
        memset(index, 0, sizeof *index);
        index->engine = engine;
    }
    return index;
}

void rule_index_free(struct rule_index *index) {
    if (index) {
        arena_free(&index->arena);
        sqlite3_free(index);
    }
}

/* Probes are numbered from 1. */
static struct probe *probe_at(const struct rule_index *index, size_t number) {
    return &index->probe_blocks[(number - 1) / PROBES_IN_BLOCK][(number - 1) % PROBES_IN_BLOCK];
}

static size_t gram_bucket(const char *bytes) {
    uint32_t gram = 0;
    memcpy(&gram, bytes, SHORTEST_LITERAL);
    return ((gram | 0x20202020U) * 0x9E3779B1U) >> (32 - GRAM_BITS); /* ignores case */
}

static size_t code_bucket(struct span name) {
    size_t hash = 0;
    for (size_t i = 0; i < name.size; i++) {
        hash = hash * 31 + (unsigned char)code_fold(name.data[i]);
    }
    return hash % CODE_BUCKETS;
}

/* Any part of the literal would do. One that no other literal uses is likely to be rare. */
static uint16_t choose_gram(const struct rule_index *index, struct span literal) {
    size_t offset = literal.size - SHORTEST_LITERAL;
    while (offset && index->grams[gram_bucket(literal.data + offset)]) {
        offset--;
    }
    return (uint16_t)offset;
}

static int add_probe(struct rule_index *index, const struct rule *rule, struct span source,
                     struct error *error) {
    struct literal literal = required_literal(source);
    if (literal.text.size < SHORTEST_LITERAL || index->probe_count == MOST_PROBES) {
        return error_set(error, SQLITE_INTERNAL, "rule %.*s: cannot index the regex %.*s",
                         SPAN_FORMAT(rule->id), SPAN_FORMAT(source));
    }
    struct probe **block = &index->probe_blocks[index->probe_count / PROBES_IN_BLOCK];
    if (!*block) {
        *block = arena_alloc(&index->arena, PROBES_IN_BLOCK * sizeof **block);
    }
    if (!*block) {
        return error_no_memory(error);
    }
    uint16_t number = (uint16_t)++index->probe_count;
    uint16_t offset = choose_gram(index, literal.text);
    uint16_t *bucket = &index->grams[gram_bucket(literal.text.data + offset)];
    *probe_at(index, number) = (struct probe){
        .rule = rule,
        .source = source,
        .literal = literal,
        .rank = (uint32_t)rule->language * RANKS_IN_LANGUAGE + number - 1,
        .next_in_bucket = *bucket,
        .gram_offset = offset,
    };
    *bucket = number;
    return SQLITE_OK;
}

static int add_rule(struct rule_index *index, const struct rule *read, struct error *error) {
    struct rule *rule = arena_alloc(&index->arena, sizeof *rule);
    if (!rule) {
        return error_no_memory(error);
    }
    *rule = *read;
    struct span item;
    for (struct span list = rule->codes; rule_list_take(&list, &item);) {
        struct code_entry *entry = arena_alloc(&index->arena, sizeof *entry);
        if (!entry) {
            return error_no_memory(error);
        }
        struct code_entry **bucket = &index->codes[code_bucket(code_name(item))];
        *entry = (struct code_entry){code_name(item), rule, *bucket};
        *bucket = entry;
    }
    int code = SQLITE_OK;
    for (struct span list = rule->regexes; code == SQLITE_OK && rule_list_take(&list, &item);) {
        code = add_probe(index, rule, item, error);
    }
    return code;
}

static int load(struct rule_index *index, language_set languages, struct error *error) {
    int code = SQLITE_OK;
    for (enum language language = 0; language < LANGUAGE_COUNT && code == SQLITE_OK; language++) {
        if (languages & ~index->loaded & (1U << language)) {
            struct rule_reader reader = rule_reader_open(language);
            struct rule rule;
            while (code == SQLITE_OK && rule_reader_next(&reader, &rule)) {
                code = add_rule(index, &rule, error);
            }
            index->loaded |= 1U << language;
        }
    }
    if (code != SQLITE_OK) { /* half a language must not answer the next call */
        struct regex_engine *engine = index->engine;
        arena_free(&index->arena);
        memset(index, 0, sizeof *index);
        index->engine = engine;
    }
    return code;
}

static bool is_among(const struct rule *rule, language_set languages) {
    return languages & (1U << rule->language);
}

static bool same_code(struct span a, struct span b) {
    size_t at = 0;
    while (a.size == b.size && at < a.size && code_fold(a.data[at]) == code_fold(b.data[at])) {
        at++;
    }
    return at == a.size && at == b.size;
}

/* The last rule that lists the code, in the first language that has one. */
static const struct rule *rule_of_code(const struct rule_index *index, language_set languages,
                                       struct span name) {
    const struct rule *best = NULL;
    for (const struct code_entry *at = index->codes[code_bucket(name)]; at; at = at->next) {
        if (is_among(at->rule, languages) && same_code(at->name, name) &&
            (!best || at->rule->language < best->language)) {
            best = at->rule;
        }
    }
    return best;
}

/* Counts the rules of these languages that list the code; with `only`, that rule alone. */
static size_t count_listings(const struct rule_index *index, language_set languages,
                             struct span name, const struct rule *only) {
    size_t count = 0;
    for (const struct code_entry *at = index->codes[code_bucket(name)]; at; at = at->next) {
        count += (!only || at->rule == only) && is_among(at->rule, languages) &&
                 same_code(at->name, name);
    }
    return count;
}

static void insert_by_rank(struct probe **list, struct probe *probe) {
    while (*list && (*list)->rank < probe->rank) {
        list = &(*list)->next_found;
    }
    probe->next_found = *list;
    *list = probe;
}

/* The probes whose literal is in the text, in the order to try them. */
static struct probe *find_literals(struct rule_index *index, language_set languages,
                                   struct span text) {
    struct probe *found = NULL;
    uint64_t search = ++index->searches;
    for (size_t at = 0; at + SHORTEST_LITERAL <= text.size; at++) {
        for (size_t number = index->grams[gram_bucket(text.data + at)]; number;) {
            struct probe *probe = probe_at(index, number);
            number = probe->next_in_bucket;
            if (at >= probe->gram_offset &&
                literal_is_at(&probe->literal, text, at - probe->gram_offset) &&
                probe->found_in != search && is_among(probe->rule, languages)) {
                probe->found_in = search;
                insert_by_rank(&found, probe);
            }
        }
    }
    return found;
}

static int try_probe(struct rule_index *index, struct probe *probe, struct span text, bool *found,
                     struct error *error) {
    *found = probe->literal.is_whole;
    if (*found) {
        return SQLITE_OK;
    }
    int code = probe->regex ? SQLITE_OK
                            : regex_compile(index->engine, probe->source, REGEX_BUILT_IN,
                                            &probe->regex, error);
    return code == SQLITE_OK ? regex_search(probe->regex, text, found, error) : code;
}

/* Leaves `*rule` alone when nothing matches. With a name, only rules that list it are tried. */
static int match_text(struct rule_index *index, language_set languages, struct span name,
                      struct span text, const struct rule **rule, struct error *error) {
    for (struct probe *at = find_literals(index, languages, text); at; at = at->next_found) {
        if (name.size && !count_listings(index, languages, name, at->rule)) {
            continue;
        }
        bool found = false;
        int code = try_probe(index, at, text, &found, error);
        if (found) {
            *rule = at->rule;
        }
        if (found || code != SQLITE_OK) {
            return code;
        }
    }
    return SQLITE_OK;
}

/* A plugin's version of a lint, such as @typescript-eslint/no-shadow, counts as the lint. */
static struct span without_plugin(struct span name) {
    size_t start = name.size;
    while (start && name.data[start - 1] != '/') {
        start--;
    }
    return span_from(name, start);
}

/* Only codes that cannot be ordinary words count: E0382, no-undef and clippy::ptr_arg. */
static const struct rule *rule_of_any_word(const struct rule_index *index, language_set languages,
                                           struct span text) {
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && (ascii_is_alnum(text.data[end]) || text.data[end] == '-' ||
                                   text.data[end] == '_' || text.data[end] == ':')) {
            end++;
        }
        struct span word = {text.data + start, end - start};
        word.size -= span_ends(word, ":");
        if (code_is_numbered(word) || span_starts(word, "no-") || span_starts(word, "clippy::") ||
            span_starts(word, "-W") || span_starts(word, "ERR_")) {
            const struct rule *rule = rule_of_code(index, languages, code_name(word));
            if (rule) {
                return rule;
            }
        }
    }
    return NULL;
}

int rule_index_match(struct rule_index *index, language_set languages, struct span code,
                     struct span text, const struct rule **rule, struct error *error) {
    *rule = NULL;
    int result = languages & ~index->loaded ? load(index, languages, error) : SQLITE_OK;
    if (result != SQLITE_OK) {
        return result;
    }
    struct span name = code_name(code);
    if (name.size) {
        *rule = rule_of_code(index, languages, name);
    }
    if (name.size && !*rule) {
        name = without_plugin(name);
        *rule = rule_of_code(index, languages, name);
    }
    if (*rule && count_listings(index, languages, name, NULL) == 1) {
        return SQLITE_OK;
    }
    result = match_text(index, languages, *rule ? name : (struct span){0}, text, rule, error);
    if (result == SQLITE_OK && !*rule && !code.size) {
        *rule = rule_of_any_word(index, languages, text);
    }
    return result;
}
