/* A project as a program sees it: its place, its config and its store. */
#pragma once

#include "host/place.h"
#include "host/script.h"

/* Starts as {0}, and must stay where it is. */
struct workspace {
    struct place place;
    struct config config;
    bool saves_memory; /* scripts reuse a few pages of cache rather than touch many */
    int patience_ms;   /* for locks; 0 means STORE_PATIENCE_MS */

    bool migrates_in_background; /* since the hook may be stopped at any time */

    enum { TRACKING_UNKNOWN, UNTRACKED, TRACKED } tracking;
    bool scratch_is_copy; /* of a read-only store that needs migrating */
    uint64_t stamp;       /* of the place and config files, to notice a change */
    struct classifier *classifier;
    struct store file;
    struct store scratch;
    int64_t backfilled_through;
    bool has_asked_for_author; /* see sharing_author */
    const char *author;
};

/* Reads the place and config, again at each call, and brings back a store that `git clean` has
 * deleted. `directory` is as for place_find. */
int workspace_load(struct workspace *workspace, const char *directory, struct error *error);

/* After a load: from now on it opens the user's personal store, which belongs to no project. */
int workspace_choose_personal(struct workspace *workspace, struct error *error);

/* place_store_is_tracked, asked once for each load. */
bool workspace_store_is_tracked(struct workspace *workspace);

/* For parsing without the store. Valid until the next load. */
int workspace_classifier(struct workspace *workspace, struct classifier **classifier,
                         struct error *error);

/* Gives a store with the current schema, migrating it if need be. */
int workspace_open(struct workspace *workspace, enum access access, struct store **store,
                   struct error *error);

/* Copies a commit from the write-ahead log into the file, when git tracks the file or it has a
 * spare. workspace_transact calls this itself. */
void workspace_after_commit(struct workspace *workspace, enum access access);

/* Returns `code`. After a fault of the file, explains it and closes the file, so that the next
 * call starts afresh. */
int workspace_check(struct workspace *workspace, int code, struct error *error);

/* Opens the store, runs `work` as one transaction, and explains a fault of the file. */
int workspace_transact(struct workspace *workspace, enum access access, store_work *work,
                       void *context, struct error *error);

/* The same, with script_result as the work. */
int workspace_script(struct workspace *workspace, enum access access, const char *path,
                     struct variables *variables, struct span *result, struct error *error);

/* When the variable reflection_id names a forgotten lesson, removes every trace of it. */
int workspace_scrub(struct workspace *workspace, struct variables *variables, struct error *error);

/* Embeds one lesson that lacks a vector. False when there is nothing more to do for now. */
bool workspace_backfill(struct workspace *workspace);

/* For the server between calls, since git may replace a tracked store at any time. */
void workspace_close_if_tracked(struct workspace *workspace);

void workspace_free(struct workspace *workspace);
