#include "host/sharing/peer.h"

#include "base/utf16.h"
#include "host/files.h"

enum { PAUSE_MS = 10 };

static int keep_row(void *variables, sqlite3_stmt *row, struct error *error) {
    (void)error;
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        if (sqlite3_column_type(row, i) == SQLITE_INTEGER) {
            variables_set_int(variables, name, sqlite3_column_int64(row, i));
        } else {
            variables_set_text(variables, name, statement_text(row, i));
        }
    }
    return SQLITE_OK;
}

static int read_row(struct store *store, void *variables, struct error *error) {
    return script_visit(store, "sql/sharing/peer/read.sql", variables, keep_row, variables, error);
}

int peer_load(struct peer *peer, const char *name, struct error *error) {
    struct variables *variables = &peer->variables;
    /* When remedies begin to travel, everything is sent again. */
    const char *suffix = peer->workspace->config.shares_remedies ? " +remedies" : "";
    variables_set_text(variables, "name",
                       span_of(arena_printf(&variables->arena, "%s%s", name, suffix)));
    variables_set_null(variables, "sent");
    variables_set_null(variables, "position");
    variables_set_null(variables, "fault");
    variables_set_int(variables, "is_told", false);
    return path_exists(peer->workspace->place.store)
               ? workspace_transact(peer->workspace, ACCESS_READ, read_row, variables, error)
               : SQLITE_OK;
}

int peer_save(struct peer *peer, struct error *error) {
    return path_exists(peer->workspace->place.store)
               ? workspace_script(peer->workspace, ACCESS_UNSYNCED, "sql/sharing/peer/save.sql",
                                  &peer->variables, NULL, error)
               : SQLITE_OK;
}

static int read_last_change(struct store *store, int64_t *change, struct error *error) {
    return sql_read_numbers(store->db, "SELECT max(change) FROM outbox", change, 1, error);
}

struct collection {
    const char *script;
    struct variables *variables;
    struct buffer *lines;
    int64_t change;
};

static int add_line(void *lines, sqlite3_stmt *row, struct error *error) {
    buffer_add(lines, statement_text(row, 0));
    buffer_add_char(lines, '\n');
    return ((struct buffer *)lines)->failed ? error_no_memory(error) : SQLITE_OK;
}

static int collect(struct store *store, void *context, struct error *error) {
    struct collection *collection = context;
    int code = read_last_change(store, &collection->change, error);
    return code == SQLITE_OK ? script_visit(store, collection->script, collection->variables,
                                            add_line, collection->lines, error)
                             : code;
}

int peer_collect(struct peer *peer, const char *script, struct buffer *lines, struct error *error) {
    struct collection collection = {script, &peer->variables, lines, 0};
    return workspace_transact(peer->workspace, ACCESS_READ, collect, &collection, error);
}

int peer_unsent(struct peer *peer, struct buffer *lines, int64_t *change, struct error *error) {
    struct collection collection = {"sql/sharing/peer/unsent.sql", &peer->variables, lines, 0};
    int code = workspace_transact(peer->workspace, ACCESS_READ, collect, &collection, error);
    *change = collection.change;
    return code;
}

struct batch {
    struct variables variables;
    struct span counts;
    int64_t change_before;
    int64_t change_after;
};

static int merge_batch(struct store *store, void *context, struct error *error) {
    struct batch *batch = context;
    int code = read_last_change(store, &batch->change_before, error);
    if (code == SQLITE_OK) {
        code = script_result(store, "sql/sharing/import.sql", &batch->variables, &batch->counts,
                             error);
    }
    return code == SQLITE_OK ? read_last_change(store, &batch->change_after, error) : code;
}

/* `*fault` keeps the first bad line, with its number in the whole text. */
static int add_counts(struct peer *peer, struct span text, const char **fault,
                      struct error *error) {
    struct arena *arena = &peer->variables.arena;
    struct json *counts = NULL;
    int code = json_parse(arena, span_of(arena_copy(arena, text)), &counts, error);
    int bad_line = json_int(json_member(counts, "bad_line"), 0);
    if (bad_line && !*fault) {
        *fault = arena_printf(arena, "line %d: %s",
                              json_int(json_member(peer->counts, "lines"), 0) + bad_line,
                              json_text(json_member(counts, "cause")));
    }
    for (struct json *sum = peer->counts ? peer->counts->first : NULL; sum; sum = sum->next) {
        sum->number += json_int(json_member(counts, sum->key), 0);
    }
    peer->counts = peer->counts ? peer->counts : counts;
    return code;
}

static int merge_piece(struct peer *peer, struct span piece, const char **fault,
                       struct error *error) {
    struct batch batch = {0};
    variables_set_text(&batch.variables, "text", piece);
    variables_set_text(&batch.variables, "mode", span_of("good lines"));
    variables_set_int(&batch.variables, "is_markdown", false);
    int code = workspace_transact(peer->workspace, ACCESS_UNSYNCED, merge_batch, &batch, error);
    code = code == SQLITE_OK ? add_counts(peer, batch.counts, fault, error) : code;
    /* What the peer has just told us need not go back to it. */
    if (code == SQLITE_OK && variables_int(&peer->variables, "sent", -1) == batch.change_before) {
        variables_set_int(&peer->variables, "sent", batch.change_after);
    }
    variables_free(&batch.variables);
    return code;
}

int peer_merge(struct peer *peer, struct span lines, struct error *error) {
    struct decoder decoder = {0};
    struct span rest = decoder_feed(&decoder, lines, true);
    const char *fault = NULL;
    int code = decoder_failed(&decoder) ? error_no_memory(error) : SQLITE_OK;
    while (rest.size && code == SQLITE_OK) {
        struct span piece = rest;
        rest = span_from(rest, PEER_BATCH_SIZE);
        span_take_until(&rest, '\n');
        code = merge_piece(peer, span_head(piece, piece.size - rest.size), &fault, error);
        if (rest.size) {
            sqlite3_sleep(PAUSE_MS);
        }
    }
    decoder_free(&decoder);
    if (!span_same(span_of(fault), variables_text(&peer->variables, "fault"))) {
        variables_set_text(&peer->variables, "fault", span_of(fault));
        variables_set_int(&peer->variables, "is_told", false);
    }
    if (code == SQLITE_OK && json_int(json_member(peer->counts, "erased"), 0)) {
        code = workspace_check(peer->workspace, store_scrub(&peer->workspace->file, error), error);
    }
    return code;
}
