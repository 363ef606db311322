#include "sharing/merge.h"

#include "sharing/outgoing.h"

static const char *const steps[] = {
    "sql/sharing/merge/occurrences.sql", "sql/sharing/merge/lessons.sql",
    "sql/sharing/merge/texts.sql",       "sql/sharing/merge/details.sql",
    "sql/sharing/merge/wordings.sql",    "sql/sharing/merge/signals.sql",
    "sql/sharing/merge/votes.sql",       "sql/sharing/merge/supersessions.sql",
    "sql/sharing/merge/counts.sql",
};

/* Temporary tables belong to one connection. Their file has no name, so none is ever left over. */
static int hand_over(struct store *from, struct store *to, struct error *error) {
    int code = store_execute(from, "COMMIT", error);
    if (code != SQLITE_OK || from == to) {
        return code;
    }
    sqlite3_backup *copy = sqlite3_backup_init(to->db, "temp", from->db, "temp");
    code = copy ? sqlite3_backup_step(copy, -1) : sqlite3_errcode(to->db);
    sqlite3_backup_finish(copy);
    return code == SQLITE_DONE ? SQLITE_OK
                               : error_set(error, SQLITE_ERROR, "cannot write a temporary file: %s",
                                           sqlite3_errstr(code));
}

static int run_steps(struct store *store, struct variables *counts, struct error *error) {
    int code = outgoing_prepare(store, false, error);
    for (size_t i = 0; i < COUNT_OF(steps) && code == SQLITE_OK; i++) {
        code = script_run(store, steps[i], counts, error);
    }
    return code;
}

int merge_staged(struct workspace *workspace, struct stage *stage, struct variables *counts,
                 struct error *error) {
    struct store *store = NULL;
    int code = workspace_open(workspace, stage->has_lessons ? ACCESS_CREATE : ACCESS_UPDATE, &store,
                              error);
    if (code != SQLITE_OK) {
        return code;
    }
    stage->progress->activity = "Merging";
    stage->progress->done_bytes = stage->progress->total_bytes = 0;
    progress_follow(stage->progress, store->db);
    code = hand_over(stage->store, store, error);
    if (code == SQLITE_OK) { /* 32 MB, to hold the lock for less time */
        code = store_execute(store, "PRAGMA cache_size = -32000", error);
    }
    code = code == SQLITE_OK ? store_begin(store, true, error) : code;
    if (code == SQLITE_OK) {
        code = store_end(store, run_steps(store, counts, error), error);
        store_trim_log(store);
    }
    return workspace_check(workspace, code, error);
}
