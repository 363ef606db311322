/* MCP requests of both eras: 2026-07-28, where each request names its version, and the earlier
 * revisions, which start with a handshake. */
#pragma once

#include "evaluation.h"
#include "project.h"

enum { MAX_MESSAGE_BYTES = 32 * 1024 * 1024, MAX_RUNNING = 32 };

/* Starts as {0}. */
struct server {
    struct project project;
    struct workspace workspace;
    bool needs_ids; /* in every reply, as before version 2025-11-25 */
    bool accepts_batches;
    bool has_idle_work;
    struct evaluation *running;
    size_t running_count;
};

void server_handle_line(struct server *server, struct span line);

/* Answers a line that could not be read, of which only the two ends need be given. */
void server_refuse_line(const struct server *server, struct span line, enum rpc_code code,
                        const char *message);
