/* Keeps a store in step with the project's shared file and with the team's server. */
#pragma once

#include "base/json.h"
#include "host/workspace.h"

enum { SHARING_LARGEST_FILE = 512 << 20 };

/* Before lessons are looked up: merges the shared file if it changed, a big one in the background.
 * Appends a sentence to `notice`, if given, the first time that a fault of the file is seen. */
void sharing_start(struct workspace *workspace, struct buffer *notice);

/* At the MCP server's start: the same without a notice, and a sync in the background. */
void sharing_serve(struct workspace *workspace);

/* After a lesson was written, edited or retired: updates the shared file, and starts a sync in the
 * background. A failure is only a warning, since the lesson is stored. */
int sharing_after_write(struct workspace *workspace, struct error *error);

/* Whether the open store has a shared file or a server. */
bool sharing_is_on(const struct workspace *workspace);

/* A vote goes to the server in the background, and leaves the working tree alone. */
void sharing_after_vote(struct workspace *workspace);

/* As sharing_after_write, after an import with these counts. It also scrubs the store after an
 * erasure. */
int sharing_after_import(struct workspace *workspace, const struct json *counts,
                         struct error *error);

/* Withdraws a lesson for everyone. Follow it with sharing_after_write. */
int sharing_retire(struct workspace *workspace, const char *id, struct error *error);

/* Erases a lesson here, from the shared file and from the server, and tells other stores to. */
int sharing_erase(struct workspace *workspace, const char *id, struct error *error);

/* git's user.name. NULL when there is none, or `[share] author` is off. */
const char *sharing_author(struct workspace *workspace);
