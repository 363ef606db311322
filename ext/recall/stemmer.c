#include "recall/stemmer.h"

#include "base/statements.h"

struct stemmer {
    fts5_tokenizer methods;
    Fts5Tokenizer *tokenizer;
};

int fts5_interface(sqlite3 *db, fts5_api **api, struct error *error) {
    sqlite3_stmt *statement = NULL;
    *api = NULL;
    int code = sqlite3_prepare_v2(db, "SELECT fts5(?1)", -1, &statement, NULL);
    if (code != SQLITE_OK) {
        return error_set(error, code, "cannot use SQLite's FTS5: %s", sqlite3_errmsg(db));
    }
    sqlite3_bind_pointer(statement, 1, (void *)api, "fts5_api_ptr", NULL);
    code = statement_finish(statement, sqlite3_step(statement), error);
    sqlite3_finalize(statement);
    return code == SQLITE_OK && !*api ? error_set(error, SQLITE_ERROR, "FTS5 is missing") : code;
}

int stemmer_new(fts5_api *api, struct stemmer **result, struct error *error) {
    struct stemmer *stemmer = sqlite3_malloc(sizeof *stemmer);
    if (!stemmer) {
        return error_no_memory(error);
    }
    void *context = NULL;
    const char *splitter[] = {"ascii"};
    int code = api->xFindTokenizer(api, "porter", &context, &stemmer->methods);
    if (code == SQLITE_OK) {
        code = stemmer->methods.xCreate(context, splitter, 1, &stemmer->tokenizer);
    }
    if (code != SQLITE_OK) {
        sqlite3_free(stemmer);
        return error_set(error, code, "cannot make a stemmer: %s", sqlite3_errstr(code));
    }
    *result = stemmer;
    return SQLITE_OK;
}

void stemmer_free(struct stemmer *stemmer) {
    if (stemmer) {
        stemmer->methods.xDelete(stemmer->tokenizer);
        sqlite3_free(stemmer);
    }
}

static int keep_token(void *context, int flags, const char *token, int size, int start, int end) {
    (void)flags, (void)start, (void)end;
    struct stem *stem = context;
    stem->size = (size_t)size < sizeof stem->bytes ? (size_t)size : sizeof stem->bytes;
    memcpy(stem->bytes, token, stem->size);
    return SQLITE_OK;
}

bool stemmer_stem(struct stemmer *stemmer, struct span word, struct stem *stem) {
    stem->size = 0;
    return stemmer->methods.xTokenize(stemmer->tokenizer, stem, FTS5_TOKENIZE_DOCUMENT, word.data,
                                      (int)word.size, keep_token) == SQLITE_OK;
}
