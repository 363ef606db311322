/* One connection to a store, set up to share the file safely with other processes. */
#pragma once

#include "base/statements.h"
#include "session/session.h"

enum { STORE_PATIENCE_MS = 5000 };

struct store {
    sqlite3 *db; /* NULL when closed */
    struct session *session;
    struct statements statements;
    int patience_ms; /* how long to wait for a lock */

    int64_t waiting_since_ms;
    bool is_checkpointing;
    int log_pages;
};

/* Call first in main. */
void store_tune_library(void);

int64_t monotonic_milliseconds(void);

/* Opens an existing file, or with NULL a database in memory. Reads nothing yet. The struct must
 * stay where it is until closed. */
int store_open(struct store *store, const char *path, struct error *error);
void store_close(struct store *store);

/* Makes an empty file for its owner alone, unless there is one. No connection may be open. */
int store_create_file(const char *path, struct error *error);

/* Whether the open file was deleted or replaced. */
bool store_has_moved(const struct store *store);

int store_execute(struct store *store, const char *sql, struct error *error);

/* Takes the write lock. A transaction that is not durable skips the sync: it survives a crash of
 * the process, but perhaps not of the machine. */
int store_begin(struct store *store, bool is_durable, struct error *error);

/* Commits when `code` is SQLITE_OK, and otherwise rolls back and returns it. */
int store_end(struct store *store, int code, struct error *error);

/* Copies the write-ahead log into the file once it has grown, if nobody is in the way. */
void store_trim_log(struct store *store);

/* Removes every trace of deleted lessons from the file and the log. */
int store_scrub(struct store *store, struct error *error);

/* When `code` is a fault of the file rather than a refusal, names the file, the cause and the fix,
 * and returns true. */
bool store_explain(const struct store *store, const char *path, int code, struct error *error);
