#include "recall/vectors.h"

#include "recall/sketches.h"

#include <math.h>

enum { RESCORED_PER_WANTED = 5 };

int vector_make(const struct search *search, const struct span *texts, size_t count,
                struct vector *vector, bool *is_made) {
    struct buffer joined = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add(&joined, texts[i]);
        buffer_add_char(&joined, '\n');
    }
    struct error *fault = &search->session->semantic_fault;
    struct embedder *embedder = NULL;
    float values[EMBED_DIMENSIONS];
    int code = joined.failed ? SQLITE_NOMEM : session_embedder(search->session, &embedder, fault);
    if (code == SQLITE_OK) {
        code = embed(embedder, buffer_span(&joined), values, fault);
    }
    buffer_free(&joined);
    *is_made = code == SQLITE_OK;
    if (!*is_made) {
        session_close_embedder(search->session); /* so that a repaired model is picked up */
        return code == SQLITE_NOMEM ? error_no_memory(search->error) : SQLITE_OK;
    }
    fault->message[0] = '\0';

    float largest = 1e-9F;
    for (size_t i = 0; i < EMBED_DIMENSIONS; i++) {
        largest = fmaxf(largest, fabsf(values[i]));
    }
    for (size_t i = 0; i < EMBED_DIMENSIONS; i++) {
        vector->values[i] = (int8_t)lroundf(values[i] / largest * INT8_MAX);
    }
    return SQLITE_OK;
}

static double cosine_of(const int8_t *a, const int8_t *b) {
    int32_t product = 0;
    int32_t a_squared = 0;
    int32_t b_squared = 0;
    for (size_t i = 0; i < EMBED_DIMENSIONS; i++) {
        product += a[i] * b[i];
        a_squared += a[i] * a[i];
        b_squared += b[i] * b[i];
    }
    return product ? product / sqrt((double)a_squared * b_squared) : 0;
}

int vector_cosine(const struct search *search, const struct vector *query, int64_t seq,
                  double *cosine, bool *is_stored) {
    static const char sql[] = "SELECT vector FROM lesson_vectors"
                              " WHERE lesson_seq = ?1 AND model = '" EMBED_MODEL_NAME "'";
    sqlite3_stmt *row = NULL;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_int64(row, 1, seq);
    code = sqlite3_step(row);
    const int8_t *stored = code == SQLITE_ROW ? sqlite3_column_blob(row, 0) : NULL;
    *is_stored = stored && sqlite3_column_bytes(row, 0) == EMBED_DIMENSIONS;
    *cosine = *is_stored ? cosine_of(query->values, stored) : 0;
    return statement_finish(row, code, search->error);
}

int vectors_near(const struct search *search, const struct vector *query, size_t wanted,
                 struct shortlist *shortlist) {
    int code = sketches_near(search, query->values, wanted * RESCORED_PER_WANTED, shortlist);
    for (size_t i = 0; i < shortlist->count && code == SQLITE_OK; i++) {
        double cosine = 0;
        bool is_stored = false;
        code = vector_cosine(search, query, shortlist->rows[i].seq, &cosine, &is_stored);
        shortlist->rows[i].score = (float)cosine;
    }
    shortlist_order(shortlist);
    return code;
}

/* Embeds the first lesson after `*seq` that lacks a vector, and moves `*seq` to it. */
static int embed_next(const struct search *search, int64_t *seq, struct vector *vector,
                      bool *is_made) {
    static const char sql[] =
        "SELECT task_description, critique, lesson, tags, seq FROM reflections"
        " WHERE seq > ?1 AND NOT EXISTS (SELECT 1 FROM lesson_vectors"
        " WHERE lesson_seq = seq AND model = '" EMBED_MODEL_NAME "') ORDER BY seq LIMIT 1";
    sqlite3_stmt *row = NULL;
    *is_made = false;
    int code = statements_get(search->statements, sql, &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_int64(row, 1, *seq);
    code = sqlite3_step(row);
    if (code != SQLITE_ROW) {
        return statement_finish(row, code, search->error);
    }
    struct span fields[FIELD_TERMS];
    for (int i = 0; i < FIELD_TERMS; i++) {
        fields[i] = statement_text(row, i);
    }
    *seq = sqlite3_column_int64(row, FIELD_TERMS);
    code = vector_make(search, fields, FIELD_TERMS, vector, is_made);
    sqlite3_reset(row);
    if (code == SQLITE_OK && !*is_made) {
        *search->error = search->session->semantic_fault;
        return SQLITE_ERROR;
    }
    return code;
}

/* The lesson may have been forgotten, or served by another process, in the meantime. */
static int store_vector(const struct search *search, int64_t seq, const struct vector *vector) {
    static const char sql[] = "INSERT INTO lesson_vectors (lesson_seq, model, vector)"
                              " SELECT seq, '" EMBED_MODEL_NAME "', ?2 FROM reflections"
                              " WHERE seq = ?1 ON CONFLICT DO NOTHING";
    sqlite3_stmt *insert = NULL;
    int code = statements_get(search->statements, sql, &insert, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sqlite3_bind_int64(insert, 1, seq);
    sqlite3_bind_blob(insert, 2, vector->values, sizeof vector->values, SQLITE_STATIC);
    return statement_finish(insert, sqlite3_step(insert), search->error);
}

static int read_newest(const struct search *search, int64_t *seq) {
    sqlite3_stmt *row = NULL;
    int code =
        statements_get(search->statements, "SELECT max(seq) FROM reflections", &row, search->error);
    if (code != SQLITE_OK) {
        return code;
    }
    code = sqlite3_step(row);
    *seq = sqlite3_column_int64(row, 0);
    return statement_finish(row, code, search->error);
}

int vectors_backfill(const struct search *search, int64_t *after_seq, int most, int *done) {
    int64_t newest = 0;
    *done = 0;
    for (int code = read_newest(search, &newest); *done < most; ++*done) {
        struct vector vector;
        int64_t seq = *after_seq;
        bool is_made = false;
        code = code == SQLITE_OK ? embed_next(search, &seq, &vector, &is_made) : code;
        if (code == SQLITE_OK && is_made) {
            code = store_vector(search, seq, &vector);
        }
        if (code != SQLITE_OK) {
            return code;
        }
        *after_seq = is_made ? seq : newest;
        if (!is_made) {
            break;
        }
    }
    return SQLITE_OK;
}
