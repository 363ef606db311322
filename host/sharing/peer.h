/* Something that a store exchanges facts with: the shared file, or the team's server. Its row of
 * the table `peers` says how far each side has heard from the other. */
#pragma once

#include "host/sharing.h"

/* As much as is merged in one transaction, and as much as a waiting agent is kept waiting for. */
enum { PEER_BATCH_SIZE = 256 * 1024 };

struct peer {
    struct workspace *workspace;
    struct variables variables; /* the row's columns, and the memory of all that is here */
    struct json *counts;        /* the sum over what was merged; NULL when nothing was */
    int given;                  /* how many facts it gained from us */
    bool refuses_writes;
};

/* Reads the row, if there is one. Free `variables` whatever this returns. */
int peer_load(struct peer *peer, const char *name, struct error *error);
int peer_save(struct peer *peer, struct error *error);

/* Appends the lines that the peer may lack. Once it has them, set `sent` to `*change`. */
int peer_unsent(struct peer *peer, struct buffer *lines, int64_t *change, struct error *error);

/* Merges lines in batches, between which others can write. A bad line becomes the `fault`. */
int peer_merge(struct peer *peer, struct span lines, struct error *error);

/* Appends a script's rows as lines. */
int peer_collect(struct peer *peer, const char *script, struct buffer *lines, struct error *error);

/* The shared file. These start from a peer that has only its workspace. */

struct file_state {
    const char *path; /* NULL when the project shares no file */
    const char *stamp;
    int64_t size; /* -1 when there is no such file yet */
    bool has_changed;
};

/* Where `name`, as the config would give it, is. It must be a JSON Lines file in the checkout. */
int shared_file_path(const struct place *place, struct arena *arena, const char *name,
                     const char **path, struct error *error);

/* A stat, and the peer's row. */
int shared_file_look(struct peer *peer, struct file_state *file, struct error *error);

/* Merges the file if it has changed, and then perhaps adds what it lacks. */
int shared_file_merge(struct peer *peer, const struct file_state *file, struct error *error);
int shared_file_sync(struct peer *peer, bool writes, struct error *error);

/* Whether it has lines about an erased lesson. Git's union merge can bring them back. */
bool shared_file_has_erased_text(struct peer *peer, const struct file_state *file);

/* The server. */

/* libpq's URL, or NULL. It may hold a password, so it goes into no message. */
const char *server_address(const struct workspace *workspace);

/* The peer's row, and the project's name on the server as the variable `project`. */
int server_look(struct peer *peer, struct error *error);
int server_sync(struct peer *peer, struct error *error);
