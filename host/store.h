/* One connection to a store, set up to share the file safely with other processes. */
#pragma once

#include "base/statements.h"
#include "base/store_state.h"

enum { STORE_PATIENCE_MS = 5000 };

/* What a caller needs of the store. A write that skips the sync survives a crash of the process,
 * but perhaps not of the machine. */
enum access {
    ACCESS_NONE,  /* always an empty store in memory */
    ACCESS_READ,  /* this and the next two fall back to one while there is no file */
    ACCESS_TOUCH, /* bookkeeping: neither waits for the lock nor syncs */
    ACCESS_UPDATE,
    ACCESS_CREATE,   /* the first write makes the file */
    ACCESS_UNSYNCED, /* the same for the hook: a commit does not wait for the disk */
};

struct store {
    sqlite3 *db; /* NULL when closed */
    struct statements statements;
    int patience_ms; /* how long to wait for a lock */

    int64_t waiting_since_ms;
    bool is_checkpointing;
    int log_pages;
    bool is_read_only;
    enum { INTRUDERS_UNKNOWN, INTRUDERS_NONE, INTRUDERS_FOUND } intruders; /* see script.h */
    int64_t work_from_ms; /* by the wall clock; 0 while work is not limited */
    int64_t work_from_cpu_ms;
    size_t work_input_size;
};

int64_t monotonic_milliseconds(void);

/* Opens an existing file, or with NULL a database in memory. Reads nothing yet. The struct must
 * stay where it is until closed. */
int store_open(struct store *store, const char *path, struct error *error);
void store_close(struct store *store);

/* Closes a faulty store without copying the log into it. */
void store_abandon(struct store *store);

/* Makes an empty file for its owner alone, unless there is one. No connection may be open. */
int store_create_file(const char *path, struct error *error);

/* Whether to open the file anew: it was deleted or replaced, or it is or was read-only. */
bool store_is_stale(const struct store *store);

/* Fails when something else was written over the file, which SQLite would not notice while the log
 * has the first page. */
int store_check_header(const struct store *store, struct error *error);

/* From now until store_unlimit_work, SQL gets processor time in proportion to the sizes of the file
 * and the input, and is then interrupted. A file's own views and triggers may never end. */
void store_limit_work(struct store *store, size_t input_size);
void store_unlimit_work(struct store *store);

/* Reads only. A schema newer than this build is an error. */
int store_inspect(struct store *store, enum schema_state *state, struct error *error);

int store_execute(struct store *store, const char *sql, struct error *error);

typedef int store_work(struct store *store, void *context, struct error *error);

/* Runs `work` as one transaction, with its processor time limited. A store in memory stands in for
 * a file that does not exist, so it stays empty. */
int store_transact(struct store *store, enum access access, store_work *work, void *context,
                   struct error *error);

/* Copies the write-ahead log into the file once it has grown, if nobody is in the way. */
void store_trim_log(struct store *store);

/* Copies the log into the file and cuts it to nothing, waiting for readers and writers. */
int store_empty_log(struct store *store, struct error *error);

/* The same without the cut, and only if nobody is in the way. */
void store_flush_log(struct store *store);

/* Removes every trace of deleted lessons from the file and the log. */
int store_scrub(struct store *store, struct error *error);

/* When `code` is a fault of the file rather than a refusal, names the file, the cause and the fix,
 * and returns true. */
bool store_explain(const struct store *store, const char *path, int code, struct error *error);
