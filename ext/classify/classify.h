/* Names an error: the pattern that it is a case of, and the key that finds it again. */
#pragma once

#include "base/error.h"
#include "config/config.h"

/* What is known of one error. All but the message may be NULL. */
struct error_facts {
    const char *evaluator; /* a parser's name, a configured name or "auto" */
    const char *message;
    const char *code;
    const char *test;
};

/* The strings stay valid until the classifier's next call. */
struct pattern {
    const char *id; /* NULL when nothing fits */
    const char *category;
    const char *description;
    bool is_broad; /* covers unrelated mistakes, as any failed assertion does */
};

struct classifier;

/* The config must outlive the classifier and keep its patterns. NULL when out of memory. */
struct classifier *classifier_new(const struct config *config);
void classifier_free(struct classifier *classifier);
const struct config *classifier_config(const struct classifier *classifier);

/* The log formats under the same settings, read on first use and kept for later logs. */
struct catalog;
int classifier_catalog(struct classifier *classifier, struct catalog **catalog,
                       struct error *error);

/* A user's regex that runs past its limit is skipped. This gives the warning about the last such,
 * or an empty one, and lets every regex be tried again. */
struct error classifier_take_warning(struct classifier *classifier);

/* Tries custom rules, then built-in ones, then a slug made from the code. */
int classify(struct classifier *classifier, const struct error_facts *facts,
             struct pattern *pattern, struct error *error);

/* Looks up a custom or built-in rule by its slug. */
int classifier_find(struct classifier *classifier, const char *id, struct pattern *pattern,
                    struct error *error);

enum { FINGERPRINT_SIZE = 17 }; /* 16 hex digits and a terminator */

/* Fingerprints are stored, so a change to them needs a migration. They ignore the evaluator: one
 * error may be reported through several tools. */
void fingerprint_of(const struct error_facts *facts, char fingerprint[FINGERPRINT_SIZE]);
