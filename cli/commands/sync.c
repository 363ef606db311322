/* reflect sync: merges with the shared file and the team's server, both ways. */
#include "host/sharing/peer.h"
#include "sharing/counts.h"

static void add_json(struct buffer *out, const char *key, const struct peer *peer) {
    json_add_key(out, key);
    buffer_printf(out, "{\"sent\":%d,\"received\":{", peer->given);
    for (const struct json *count = peer->counts ? peer->counts->first : NULL;
         count && strcmp(count->key, "facts") != 0; count = count->next) {
        if (strcmp(count->key, "orphans") != 0) { /* a later batch may have brought their lessons */
            json_add_key(out, count->key);
            buffer_printf(out, "%d", json_int(count, 0));
        }
    }
    buffer_add_text(out, "}}");
}

static void describe(struct command_context *command, const struct json *result) {
    for (const struct json *peer = result->first; peer; peer = peer->next) {
        bool is_file = strcmp(peer->key, "file") == 0;
        int sent = json_int(json_member(peer, "sent"), 0);
        struct buffer start = {0};
        buffer_printf(&start, "%s: sent %d %s, and received",
                      is_file ? command->workspace.config.share_file : "Server", sent,
                      sent == 1 ? "fact" : "facts");
        struct buffer nothing = {0};
        buffer_printf(&nothing, "%s nothing new.", buffer_text(&start));
        counts_describe(command, json_member(peer, "received"),
                        arena_take(&command->variables.arena, &start).data,
                        arena_take(&command->variables.arena, &nothing).data);
    }
}

static void remark(struct command_context *command, const struct peer *peer, const char *name) {
    const char *fault = variables_text(&peer->variables, "fault").data;
    if (fault) {
        command_note(command, "reflect: warning: %s, %s. Its other lines were merged.", name,
                     fault);
    }
    if (peer->refuses_writes) {
        command_note(command, "reflect: warning: the server lets this role only read, so what was "
                              "written here waits in the outbox.");
    }
}

/* The file is read first and written last, so that each route also carries the other's news. One
 * that fails does not stop the other. */
static void sync_both(struct command_context *command, struct peer *file, struct peer *server) {
    bool has_server = server_address(&command->workspace);
    bool writes = !invocation_option(command->invocation, "keep-file");
    struct error error;
    struct error server_error;
    int code = shared_file_sync(file, writes && !has_server, &error);
    int server_code = has_server ? server_sync(server, &server_error) : SQLITE_OK;
    if (code == SQLITE_OK && has_server && writes) {
        code = shared_file_sync(file, true, &error);
    }
    struct buffer result = {0};
    buffer_add_char(&result, '{');
    if (code == SQLITE_OK && command->workspace.config.share_file) {
        add_json(&result, "file", file);
        remark(command, file, command->workspace.config.share_file);
    }
    if (server_code == SQLITE_OK && has_server) {
        add_json(&result, "server", server);
        remark(command, server, "the server's log");
    }
    buffer_add_char(&result, '}');
    variables_set_text(&command->variables, "result",
                       arena_take(&command->variables.arena, &result));
    command_print(command, describe);
    if (code != SQLITE_OK && server_code != SQLITE_OK) {
        command_note(command, "reflect: %s", server_error.message);
    }
    if (code != SQLITE_OK || server_code != SQLITE_OK) {
        command->code = error_set(&command->error, SQLITE_ERROR, "%s",
                                  code != SQLITE_OK ? error.message : server_error.message);
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    command_start(&command, invocation);
    struct peer file = {.workspace = &command.workspace};
    struct peer server = {.workspace = &command.workspace};
    if (command_is_ok(&command) && !command.workspace.config.share_file &&
        !server_address(&command.workspace)) {
        command.code = error_set(&command.error, SQLITE_ERROR,
                                 "there is nothing to sync with; run 'reflect share' to share "
                                 "through git, or set REFLECT_REMOTE to a PostgreSQL URL");
    }
    if (command_is_ok(&command)) {
        sync_both(&command, &file, &server);
    }
    variables_free(&file.variables);
    variables_free(&server.variables);
    return command_finish(&command);
}

const struct command sync_command = {
    .name = "sync",
    .summary = "Merge with the shared file and the team's server now",
    .details = "Takes in what teammates wrote and gives them what was written here, votes too.\n"
               "'reflect share' sets up the file. The server is the PostgreSQL URL in\n"
               "REFLECT_REMOTE, or [share] remote in your own reflect.toml.",
    .options = {{"keep-file", NULL, "Merge the shared file, but do not write to it"}, JSON_OPTION},
    .run = run,
};
