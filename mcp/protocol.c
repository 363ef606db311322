#include "protocol.h"

#include "arguments.h"
#include "base/utf8.h"

#define CACHE_MEMBERS ",\"ttlMs\":0,\"cacheScope\":\"private\""

static const char *const handshake_versions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                 "2024-11-05"};

struct request {
    struct server *server;
    struct recipient to;
    const struct json *params;
};

static void add_capabilities(struct buffer *members) {
    buffer_add_text(members, ",\"capabilities\":{\"tools\":{}}");
    json_add_member(members, "instructions", server_instructions);
}

static void initialize(const struct request *request) {
    struct span asked = span_of(json_text(json_member(request->params, "protocolVersion")));
    const char *version = handshake_versions[0];
    for (size_t i = 0; i < COUNT_OF(handshake_versions); i++) {
        version = span_is(asked, handshake_versions[i]) ? handshake_versions[i] : version;
    }
    request->server->accepts_batches = strcmp(version, "2025-03-26") == 0;
    project_hear_capabilities(&request->server->project,
                              json_member(request->params, "capabilities"));
    request->server->needs_ids = strcmp(version, "2025-11-25") < 0;
    struct buffer members = {0};
    buffer_printf(&members, "\"protocolVersion\":\"%s\",\"serverInfo\":", version);
    reply_add_identity(&members);
    add_capabilities(&members);
    reply_result(&request->to, &members);
}

static void discover(const struct request *request) {
    if (!request->to.is_modern) {
        reply_error(&request->to, RPC_INVALID_PARAMS, "_meta lacks the protocol version", NULL);
        return;
    }
    struct buffer members = {0};
    buffer_add_text(&members, "\"supportedVersions\":[\"" MODERN_VERSION "\"]" CACHE_MEMBERS);
    add_capabilities(&members);
    reply_result(&request->to, &members);
}

static void ping(const struct request *request) {
    reply_result(&request->to, &(struct buffer){0});
}

/* There is nothing to subscribe to. The request stays open, as the protocol wants. */
static void listen_for_changes(const struct request *request) {
    struct buffer params = {0};
    buffer_printf(&params,
                  "{\"notifications\":{},\"_meta\":{\"" META_PREFIX "subscriptionId\":%.*s}}",
                  SPAN_FORMAT(request->to.id));
    notify("notifications/subscriptions/acknowledged", &params);
}

static void list_tools(const struct request *request) {
    if (json_text(json_member(request->params, "cursor"))) {
        reply_error(&request->to, RPC_INVALID_PARAMS, "no cursor was given out", NULL);
        return;
    }
    struct buffer members = {0};
    buffer_add_text(&members, "\"tools\":");
    tools_add_json(&members);
    buffer_add_text(&members, request->to.is_modern ? CACHE_MEMBERS : "");
    reply_result(&request->to, &members);
    request->server->has_idle_work = true;
}

static void start_evaluation(const struct request *request, const struct tool *tool,
                             struct variables *variables) {
    struct server *server = request->server;
    if (server->running_count == MAX_RUNNING) {
        reply_tool_error(&request->to, "too many evaluations are running; wait for one to finish");
        return;
    }
    const struct json *token = json_member(json_member(request->params, "_meta"), "progressToken");
    struct evaluation *evaluation =
        evaluation_start(&server->workspace, tool, &request->to, token, variables);
    if (evaluation && evaluation_step(evaluation, &server->workspace)) {
        evaluation_free(evaluation);
    } else if (evaluation) {
        evaluation->next = server->running;
        server->running = evaluation;
        server->running_count++;
    }
}

static void call_tool(const struct request *request) {
    const struct tool *tool = tool_named(json_text(json_member(request->params, "name")));
    const struct json *arguments = json_member(request->params, "arguments");
    if (!tool || (arguments && arguments->type != JSON_OBJECT && arguments->type != JSON_NULL)) {
        reply_error(&request->to, RPC_INVALID_PARAMS,
                    tool ? "arguments must be an object" : "unknown tool; see tools/list", NULL);
        return;
    }
    struct workspace *workspace = &request->server->workspace;
    struct variables variables = {0};
    struct error error;
    int code = project_load(&request->server->project, workspace, &error);
    if (code == SQLITE_OK) {
        code = arguments_read(tool, arguments, &variables, &error);
    }
    if (code == SQLITE_OK && tool->effect == EFFECT_RUNS_COMMANDS) {
        start_evaluation(request, tool, &variables);
    } else {
        code =
            code == SQLITE_OK ? call_run(workspace, tool, tool->access, &variables, &error) : code;
        call_reply(workspace, tool, &request->to, &variables, code, &error);
    }
    variables_free(&variables);
    request->server->has_idle_work = true;
}

static const struct method {
    const char *name;
    bool is_in_handshake_era;
    bool is_in_modern_era;
    void (*handle)(const struct request *request);
} methods[] = {
    {"initialize", true, false, initialize},
    {"ping", true, false, ping},
    {"server/discover", true, true, discover},
    {"subscriptions/listen", false, true, listen_for_changes},
    {"tools/list", true, true, list_tools},
    {"tools/call", true, true, call_tool},
};

/* False when the request was refused. */
static bool choose_era(struct request *request, const char *method) {
    const struct json *meta = json_member(request->params, "_meta");
    const struct json *version = json_member(meta, META_PREFIX "protocolVersion");
    request->to.is_modern = version && strcmp(method, "initialize") != 0;
    if (!request->to.is_modern) {
        return true;
    }
    if (!span_is(version->string, MODERN_VERSION)) {
        struct buffer data = {0};
        buffer_add_text(&data, "{\"supported\":[\"" MODERN_VERSION "\"],\"requested\":");
        json_add_string(&data, version->string.data ? version->string : version->source);
        buffer_add_char(&data, '}');
        reply_error(&request->to, RPC_UNSUPPORTED_VERSION, "Unsupported protocol version",
                    data.failed ? NULL : data.data);
        buffer_free(&data);
        return false;
    }
    if (!json_member(meta, META_PREFIX "clientCapabilities")) {
        reply_error(&request->to, RPC_INVALID_PARAMS, "_meta lacks the client's capabilities",
                    NULL);
        return false;
    }
    return true;
}

static void dispatch(struct request *request, const char *name) {
    if (request->params && request->params->type != JSON_OBJECT &&
        request->params->type != JSON_NULL) {
        reply_error(&request->to, RPC_INVALID_PARAMS, "params must be an object", NULL);
        return;
    }
    if (!choose_era(request, name)) {
        return;
    }
    for (const struct method *method = methods; method < methods + COUNT_OF(methods); method++) {
        if (strcmp(method->name, name) == 0 &&
            (request->to.is_modern ? method->is_in_modern_era : method->is_in_handshake_era)) {
            method->handle(request);
            return;
        }
    }
    reply_error(&request->to, RPC_UNKNOWN_METHOD, "Method not found", NULL);
}

static void cancel(struct server *server, const struct json *id) {
    for (struct evaluation *running = server->running; running && id; running = running->next) {
        if (span_same(running->to.id, id->source)) {
            evaluation_cancel(running);
        }
    }
}

static void handle_message(struct server *server, const struct json *message, struct batch *batch) {
    const struct json *id = json_member(message, "id");
    const char *method = json_text(json_member(message, "method"));
    struct request request = {
        server, {.batch = batch, .needs_id = server->needs_ids}, json_member(message, "params")};
    if (json_has_type(id, JSON_NUMBER) ||
        (json_has_type(id, JSON_STRING) && utf8_is_valid(id->source))) {
        request.to.id = id->source;
    }
    if (!method && (json_member(message, "result") || json_member(message, "error"))) {
        if (project_hear_roots(&server->project, message)) {
            project_start(&server->project, &server->workspace);
        }
        return;
    }
    if (method && !id) {
        if (strcmp(method, "notifications/cancelled") == 0) {
            cancel(server, json_member(request.params, "requestId"));
        } else if (strcmp(method, "notifications/initialized") == 0 ||
                   strcmp(method, "notifications/roots/list_changed") == 0) {
            project_ask(&server->project);
        }
    } else if (!method || !request.to.id.data ||
               !span_is(span_of(json_text(json_member(message, "jsonrpc"))), "2.0")) {
        reply_error(&request.to, RPC_INVALID_REQUEST, "not a JSON-RPC 2.0 request", NULL);
    } else {
        dispatch(&request, method);
    }
}

static void handle_batch(struct server *server, const struct json *messages) {
    struct batch *batch =
        server->accepts_batches && messages->first ? sqlite3_malloc(sizeof *batch) : NULL;
    if (!batch) {
        reply_error(&(struct recipient){.needs_id = server->needs_ids}, RPC_INVALID_REQUEST,
                    "a batch needs requests, and protocol version 2025-03-26", NULL);
        return;
    }
    *batch = (struct batch){.holders = 1};
    for (const struct json *message = messages->first; message; message = message->next) {
        handle_message(server, message, batch);
    }
    batch_release(batch);
}

/* The number or plain string after "id": in the text. */
static struct span find_id(struct span text) {
    size_t at = span_find(text, "\"id\":");
    struct span rest = span_trim_start(span_from(text, at == SPAN_NOT_FOUND ? at : at + 5));
    size_t size = 0;
    while (size < rest.size && rest.data[size] != ',' && rest.data[size] != '}') {
        size++;
    }
    struct arena arena = {0};
    struct json *id = NULL;
    struct error ignored;
    json_parse(&arena, span_head(rest, size), &id, &ignored);
    bool is_id = size < rest.size && utf8_is_valid(span_head(rest, size)) &&
                 (json_has_type(id, JSON_NUMBER) || json_has_type(id, JSON_STRING));
    struct span source = is_id ? id->source : (struct span){0};
    arena_free(&arena);
    return source;
}

/* Clients write the id first or last. Without it they would wait for their time-out. */
void server_refuse_line(const struct server *server, struct span line, enum rpc_code code,
                        const char *message) {
    enum { END_SIZE = 100 };
    struct recipient to = {.id = find_id(span_head(line, END_SIZE)), .needs_id = server->needs_ids};
    if (!to.id.data && line.size > END_SIZE) {
        to.id = find_id(span_from(line, line.size - END_SIZE));
    }
    reply_error(&to, code, message, NULL);
}

void server_handle_line(struct server *server, struct span line) {
    if (!span_trim(line).size) {
        return;
    }
    struct arena arena = {0};
    struct json *message = NULL;
    struct error error;
    int code = json_parse(&arena, line, &message, &error);
    if (code == SQLITE_ERROR && !server->needs_ids) {
        reply_error(&(struct recipient){0}, RPC_PARSE_ERROR, error.message, NULL);
    } else if (code != SQLITE_OK) {
        server_refuse_line(server, line,
                           code == SQLITE_ERROR ? RPC_PARSE_ERROR : RPC_INVALID_REQUEST,
                           error.message);
    } else if (message->type == JSON_ARRAY) {
        handle_batch(server, message);
    } else {
        handle_message(server, message, NULL);
    }
    arena_free(&arena);
}
