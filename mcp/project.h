/* Which project the server works for. Some editors start a user's server in the home folder, so it
 * can be told with --project, and otherwise asks a client that has roots. */
#pragma once

#include "base/json.h"
#include "host/workspace.h"

struct project {
    struct buffer folder; /* empty for the current one */
    bool asks_for_roots;
};

/* Ignores a variable that the editor did not fill in, as when no folder is open. */
void project_name(struct project *project, const char *folder);

/* After the handshake, and when the client's roots change. */
void project_ask(const struct project *project);
void project_hear_capabilities(struct project *project, const struct json *capabilities);

/* True when `response` answers that question with a folder, which is now the project's. */
bool project_hear_roots(struct project *project, const struct json *response);

int project_load(const struct project *project, struct workspace *workspace, struct error *error);

/* Brings in what teammates have shared, unless the store needs a trust that it lacks. */
void project_start(const struct project *project, struct workspace *workspace);
