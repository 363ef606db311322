/* Finds the built-in rule for an error without trying each in turn. Codes are looked up in a hash
 * table. Each regex is filed under a literal that all its matches contain, and is compiled and run
 * only when one pass over the message has found that literal. A language is read on first use. */
#pragma once

#include "classify/rules.h"
#include "text/regex.h"

/* A bit for each language. */
typedef unsigned language_set;
enum { ALL_LANGUAGES = (1U << LANGUAGE_COUNT) - 1 };

struct rule_index;

/* The engine must outlive the index. NULL when out of memory. */
struct rule_index *rule_index_new(struct regex_engine *engine);
void rule_index_free(struct rule_index *index);

/* When rules list the code: the first of them whose regex matches, else the last. Otherwise the
 * first rule of all whose regex matches, else one whose code is a word of the text, else NULL. */
int rule_index_match(struct rule_index *index, language_set languages, struct span code,
                     struct span text, const struct rule **rule, struct error *error);
