/* What every search of the store works with. */
#pragma once

#include "base/statements.h"
#include "session/session.h"

struct search {
    struct session *session;
    struct statements *statements;
    struct arena *arena; /* holds the results; its owner checks `failed` */
    struct error *error;
};

static inline bool search_is_personal(const struct search *search) {
    return search->statements->db != search->session->db;
}

/* A query's whole result as text, row after row. NULL is absent text. */
struct text_rows {
    struct span *cells;
    size_t count; /* of rows */
};

/* Runs a constant query. It takes one text, or NULL, for each parameter. */
int search_rows(const struct search *search, const char *sql, struct text_rows *rows, ...);
int64_t text_number(struct span cell);

/* The columns of reflections_fts. */
enum field { FIELD_TASK, FIELD_CRITIQUE, FIELD_LESSON, FIELD_TAGS, FIELD_TERMS, FIELD_COUNT };
