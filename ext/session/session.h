/* All that reflect keeps for one connection. */
#pragma once

#include "classify/classify.h"
#include "config/config.h"
#include "embed/embed.h"
#include "redact/redact.h"
#include "session/uuid7.h"

struct session {
    sqlite3 *db;
    int references; /* one for each registered function and table */
    struct config config;
    char *project;   /* the project's root, or NULL */
    char *checkout;  /* the worktree that incidents belong to, or NULL */
    bool is_at_home; /* the store lies inside the project and moves with it */
    struct uuid7_clock clock;
    struct error semantic_fault; /* empty unless the model failed when last needed */

    /* Made on first use, by the functions below. */
    struct classifier *classifier;
    struct embedder *embedder;
    struct stemmer *stemmer;
    struct sketches *sketches;
    struct personal *personal; /* NULL until reflect_use_personal names the store */
};

/* Registers the extension on a connection. */
int session_attach(sqlite3 *db, struct error *error);

/* Drops a reference. Takes void * to serve as a SQLite destructor. */
void session_release(void *session);

/* Call after changing `config`. */
void session_config_changed(struct session *session);

int session_set_project(struct session *session, const char *project, const char *checkout,
                        struct error *error);

int session_classifier(struct session *session, struct classifier **classifier,
                       struct error *error);
int session_embedder(struct session *session, struct embedder **embedder, struct error *error);
void session_close_embedder(struct session *session);

/* Makes the stemmer, and readies FTS5 for shortlists. */
int session_start_search(struct session *session, struct error *error);
