/* The export format: each line is a JSON object that states one fact about the lesson `id`.
 * docs/sharing.md lists the kinds. */
#pragma once

#include "base/json.h"
#include "base/statements.h"

enum { FACT_FORMAT = 2, MOST_FACT_FOLDERS = 3 };

struct fact_context {
    struct arena *arena;
    struct error *error;
    const char *folders[MOST_FACT_FOLDERS]; /* paths in these become relative; each may be NULL */
};

/* Fails, naming the cause, for what is no fact. Rewrites its times in the stored form. `*kind` is
 * "" for a fact of a later format, which is not checked. */
int fact_check(const struct fact_context *context, struct statements *statements, struct json *fact,
               const char **kind);

/* The fact's one spelling: redacted, with its fields in order and their defaults filled in. Two
 * stores that know the same write the same bytes. */
int fact_spell(const struct fact_context *context, const struct json *fact, struct span *line);

/* Appends the one list that all of `lists` are, or else their tags sorted, each in its least
 * spelling. */
void fact_add_tag_union(struct buffer *out, struct arena *arena, const struct json *lists);
