/* Answers on stdout, in the JSON-RPC of the request's protocol era. */
#pragma once

#include "base/json.h"

#define MODERN_VERSION "2026-07-28"
#define META_PREFIX "io.modelcontextprotocol/"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_UNKNOWN_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_UNSUPPORTED_VERSION = -32022,
};

/* The replies to one array of requests, sent together when the last holder lets go. */
struct batch {
    struct buffer replies;
    int holders;
};

/* Whom to answer. */
struct recipient {
    struct span id; /* as the client wrote it; absent when unreadable */
    bool needs_id;  /* then it is null, as JSON-RPC says */
    bool is_modern;
    struct batch *batch; /* may be NULL */
};

/* `members` is the inside of the result object. Each frees the buffer that it is given. */
void reply_result(const struct recipient *to, struct buffer *members);
void reply_tool_result(const struct recipient *to, struct buffer *json);
void reply_tool_error(const struct recipient *to, const char *message);

/* `data` is JSON or NULL. */
void reply_error(const struct recipient *to, enum rpc_code code, const char *message,
                 const char *data);

void notify(const char *method, struct buffer *params);
void ask_client(const char *id, const char *method); /* `id` is JSON */
void batch_release(struct batch *batch);

/* Appends the server's name and version as an object. */
void reply_add_identity(struct buffer *out);
