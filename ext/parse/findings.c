#include "parse/findings.h"

enum {
    FEW_BUCKETS = 256,
    MANY_BUCKETS = 1 << 16,
    LATEST_KEPT = 100,
    MAX_LOGGED = 2000,
    LONGEST_SEARCH = 256
};

static uint64_t mix(uint64_t hash, uint64_t value) {
    return (hash ^ value) * 0x9e3779b97f4a7c15U + 1;
}

static uint64_t key_of(const struct draft *draft) {
    uint64_t key = draft->key ? draft->key : span_hash(field_span(&draft->test));
    if (draft->mention == MENTION_NONE) {
        key = mix(key, span_hash(field_span(&draft->file)));
        key = mix(key, span_hash(field_span(&draft->message)));
        key = mix(mix(key, (uint64_t)draft->line), (uint64_t)draft->column);
    }
    return key | 1; /* 0 is for a finding that cannot recur */
}

static struct finding **bucket_of(struct findings *findings, uint64_t key) {
    return &findings->buckets[(key ^ (key >> 32)) & (findings->bucket_count - 1)];
}

/* The oldest finding of this test that lacks such a mention (tests may share a name), or else one
 * that the draft repeats. */
static struct finding *find_earlier(struct findings *findings, const struct parser *parser,
                                    uint64_t key) {
    const struct draft *draft = &parser->draft;
    struct finding *unmentioned = NULL;
    struct finding *repeated = NULL;
    struct finding *other = *bucket_of(findings, key);
    for (int step = 0; other && step < LONGEST_SEARCH; other = other->next, step++) {
        if (other->key != key || other->parser != parser) {
            continue;
        }
        if (!(other->mentions & (1U << draft->mention))) {
            unmentioned = other;
        } else if (draft->mention == MENTION_NONE) {
            return other;
        } else if (parser->format->repeats && draft->line &&
                   other->diagnostic.line == draft->line &&
                   span_is(field_span(&draft->file), other->diagnostic.file)) {
            repeated = other;
        }
    }
    return unmentioned ? unmentioned : repeated;
}

static struct span choose(const struct field *new, const char *old, bool prefers_new) {
    return new->size && (prefers_new || !old) ? field_span(new) : span_of(old);
}

/* Lays the draft over what the finding has. */
static bool merge(struct finding *finding, const struct draft *draft) {
    struct diagnostic *diagnostic = &finding->diagnostic;
    bool is_better = (1U << draft->mention) > finding->mentions;
    bool moves = draft->file.size && (!diagnostic->line || (is_better && draft->line));
    const char **targets[] = {&diagnostic->file, &diagnostic->code, &diagnostic->test,
                              &diagnostic->message};
    struct span texts[] = {choose(&draft->file, diagnostic->file, moves),
                           choose(&draft->code, diagnostic->code, is_better),
                           choose(&draft->test, diagnostic->test, is_better),
                           choose(&draft->message, diagnostic->message, is_better)};
    enum { COUNT = sizeof texts / sizeof *texts };
    char *text =
        sqlite3_malloc64(texts[0].size + texts[1].size + texts[2].size + texts[3].size + COUNT);
    if (!text) {
        return false;
    }
    char *next = text;
    for (size_t i = 0; i < COUNT; i++) {
        *targets[i] = texts[i].size ? memcpy(next, texts[i].data, texts[i].size) : NULL;
        next[texts[i].size] = '\0';
        next += texts[i].size + 1;
    }
    sqlite3_free(finding->text);
    finding->text = text;
    if (moves) {
        diagnostic->line = draft->line;
        diagnostic->column = draft->column;
    }
    diagnostic->stage = is_better ? draft->stage : diagnostic->stage;
    finding->proof = draft->proof < finding->proof ? draft->proof : finding->proof;
    finding->mentions |= 1U << draft->mention;
    return true;
}

static void forget(struct findings *findings, struct finding *finding) {
    struct finding **link = bucket_of(findings, finding->key);
    while (*link && *link != finding) {
        link = &(*link)->next;
    }
    if (*link) {
        *link = finding->next;
    }
    sqlite3_free(finding->text);
}

/* Room for a new finding, which on a full list is that of the oldest among the latest. */
static struct finding *make_room(struct findings *findings, const struct draft *draft) {
    bool is_logged = draft->proof >= PROOF_LOGGED || draft->host;
    int kind = is_logged ? KIND_LOGGED : KIND_ERRORS;
    kind = draft->cause_rank ? KIND_CAUSES : kind;
    struct finding_list *list = &findings->lists[draft->is_warning ? KIND_WARNINGS : kind];
    size_t limit = is_logged && !draft->is_warning ? MAX_LOGGED : MAX_DIAGNOSTICS;
    if (list->count >= limit) {
        struct finding *reused = list->items[limit - LATEST_KEPT + list->dropped++ % LATEST_KEPT];
        forget(findings, reused);
        return reused;
    }
    struct finding *finding = arena_alloc(&findings->arena, sizeof *finding);
    struct finding **items =
        arena_extend(&findings->arena, list->items, list->count, sizeof(struct finding *));
    if (!finding || !items) {
        return NULL;
    }
    list->items = items;
    items[list->count++] = finding;
    return finding;
}

static void link_finding(struct findings *findings, struct finding *finding) {
    finding->next = *bucket_of(findings, finding->key);
    *bucket_of(findings, finding->key) = finding;
}

/* The table starts small, since most logs have few findings, and grows once. */
static bool fit_buckets(struct findings *findings) {
    size_t count = findings->serial < FEW_BUCKETS ? FEW_BUCKETS : MANY_BUCKETS;
    if (count == findings->bucket_count) {
        return true;
    }
    struct finding **buckets = arena_alloc(&findings->arena, count * sizeof(struct finding *));
    if (!buckets) {
        return false;
    }
    findings->buckets = buckets;
    findings->bucket_count = count;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < findings->lists[kind].count; i++) {
            if (findings->lists[kind].items[i]->key) {
                link_finding(findings, findings->lists[kind].items[i]);
            }
        }
    }
    return true;
}

bool findings_add(struct findings *findings, struct parser *parser) {
    struct draft *draft = &parser->draft;
    bool lacks_a_part = !draft->message.size || (draft->line && !draft->file.size);
    if (draft->proof == PROOF_GUESS && lacks_a_part && !draft->test.size) {
        return true;
    }
    if (draft->line) {
        draft->cause_rank = 0; /* with a place it is a diagnostic like any other */
    }
    if (draft->is_warning && findings->lists[KIND_WARNINGS].count == MAX_DIAGNOSTICS) {
        findings->lists[KIND_WARNINGS].dropped++;
        return true;
    }
    if (!fit_buckets(findings)) {
        return false;
    }
    bool can_recur = draft->mention != MENTION_NONE || parser->format->repeats;
    uint64_t key = can_recur ? key_of(draft) : 0;
    struct finding *finding = can_recur ? find_earlier(findings, parser, key) : NULL;
    if (finding && draft->mention == MENTION_NONE && draft->proof == PROOF_FIRM && !draft->host &&
        finding->proof == PROOF_FIRM && !finding->host) {
        return true;
    }
    if (finding) {
        /* A later summary must not excuse an error that came back after it. */
        finding->position = finding->proof == PROOF_FIRM ? finding->position : draft->position;
        finding->host = draft->host;
        return merge(finding, draft);
    }
    finding = make_room(findings, draft);
    if (!finding) {
        return false;
    }
    *finding = (struct finding){.diagnostic = {.evaluator = parser->format->name,
                                               .is_warning = draft->is_warning,
                                               .is_vague = draft->is_vague,
                                               .is_misuse = draft->is_misuse},
                                .parser = parser,
                                .host = draft->host,
                                .proof = draft->proof,
                                .key = key,
                                .position = draft->position,
                                .cause_rank = draft->cause_rank,
                                .serial = draft->serial};
    if (can_recur) {
        link_finding(findings, finding);
    }
    parser->found += !draft->is_warning;
    return merge(finding, draft);
}

void findings_free(struct findings *findings) {
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < findings->lists[kind].count; i++) {
            sqlite3_free(findings->lists[kind].items[i]->text);
        }
    }
    arena_free(&findings->arena);
}
