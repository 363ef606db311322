/* The route through PostgreSQL. The program reflect-postgres talks to the server, and
 * cli/postgres/main.c describes what it reads and prints. */
#include "host/sharing/peer.h"

#include "host/files.h"
#include "host/sharing/capture.h"

#include <errno.h>

enum { NOT_LOADED = 127 };

const char *server_address(const struct workspace *workspace) {
    const char *address = environment_value("REFLECT_REMOTE");
    return address ? address : workspace->config.share_remote;
}

/* The path of a URL or of git@host:path. What stands before it may hold a token. */
static struct span repository_of(struct span url) {
    size_t scheme = span_find(url, "://");
    if (scheme != SPAN_NOT_FOUND) {
        url = span_from(url, scheme + strlen("://"));
        while (span_has(url, "@")) {
            span_take_until(&url, '@');
        }
        span_take_until(&url, '/');
    } else if (span_has(url, ":")) {
        span_take_until(&url, ':');
    }
    span_take(&url, "/");
    url.size -= span_ends(url, "/");
    url.size -= span_ends(url, ".git") ? strlen(".git") : 0;
    return url;
}

static int server_project_name(struct workspace *workspace, struct arena *arena, const char **name,
                               struct error *error) {
    static const char *const words[] = {"git", "config", "--get", "remote.origin.url", NULL};
    *name = workspace->config.share_name;
    if (!*name && workspace->place.is_in_git) {
        struct span url = span_of(capture_git(arena, workspace->place.checkout, words));
        *name = arena_copy(arena, repository_of(url));
    }
    return *name && **name ? SQLITE_OK
                           : error_set(error, SQLITE_ERROR,
                                       "the project has no git remote called origin to take its "
                                       "name from; set [share] name in reflect.toml");
}

int server_look(struct peer *peer, struct error *error) {
    struct arena *arena = &peer->variables.arena;
    const char *name = NULL;
    int code = server_project_name(peer->workspace, arena, &name, error);
    if (code != SQLITE_OK) {
        return code;
    }
    variables_set_text(&peer->variables, "project", span_of(name));
    const char *key =
        arena_printf(arena, "%s on a server, for %s", name, peer->workspace->place.root);
    return key ? peer_load(peer, key, error) : error_no_memory(error);
}

static int run_program(struct peer *peer, struct span lines, struct buffer *answer,
                       struct error *error) {
    static const char name[] = "reflect-postgres";
    struct arena *arena = &peer->variables.arena;
    /* Not an argument, which other users could see. */
    const char *variables[] = {
        arena_printf(arena, "REFLECT_REMOTE=%s", server_address(peer->workspace)), NULL};
    const char *sibling = sibling_program(arena, name);
    const char *words[] = {path_exists(sibling) ? sibling : name,
                           variables_text(&peer->variables, "project").data,
                           variables_text(&peer->variables, "position").data, NULL};
    if (arena->failed) {
        return error_no_memory(error);
    }
    struct buffer errors = {0};
    int status = capture_program((struct process_plan){.words = words, .variables = variables},
                                 lines, answer, &errors);
    int fault = errno;
    struct span cause = span_trim(arena_take(arena, &errors));
    if (status == NOT_LOADED || (status < 0 && fault == ENOENT)) {
        return error_set(error, SQLITE_ERROR,
                         status < 0 ? "%s is missing; install libpq-dev and build reflect again"
                                    : "%s cannot load libpq; install libpq5 (Homebrew: libpq)",
                         name);
    }
    if (status != 0) {
        cause = cause.size ? cause : span_of(status < 0 ? strerror(fault) : "it was interrupted");
        return error_set(error, SQLITE_ERROR, "%.*s", SPAN_FORMAT(cause));
    }
    return answer->failed ? error_no_memory(error) : SQLITE_OK;
}

static int take_answer(struct peer *peer, struct span answer, int64_t change, struct error *error) {
    struct span first = span_take_until(&answer, '\n');
    struct span position = span_take_until(&first, ' ');
    peer->refuses_writes = !span_take_int(&first, &peer->given);
    if (!peer->refuses_writes) {
        variables_set_int(&peer->variables, "sent", change);
    }
    int code = peer_merge(peer, answer, error);
    variables_set_text(&peer->variables, "position", position);
    return code == SQLITE_OK ? peer_save(peer, error) : code;
}

/* SQLITE_NOTFOUND when the log has lost the place that we had reached. */
static int exchange(struct peer *peer, struct error *error) {
    struct buffer lines = {0};
    struct buffer answer = {0};
    int64_t change = 0;
    int code = peer_unsent(peer, &lines, &change, error);
    code = code == SQLITE_OK ? run_program(peer, buffer_span(&lines), &answer, error) : code;
    if (code == SQLITE_OK) {
        code = span_is(buffer_span(&answer), "lost\n")
                   ? error_set(error, SQLITE_NOTFOUND, "the server's log has changed")
                   : take_answer(peer, buffer_span(&answer), change, error);
    }
    buffer_free(&lines);
    buffer_free(&answer);
    return code;
}

/* For `reflect doctor`, since nobody sees a sync in the background. The cause names the server, so
 * it is not kept. */
static void note_failure(struct peer *peer) {
    struct error ignored;
    if (server_look(peer, &ignored) == SQLITE_OK) {
        variables_set_text(&peer->variables, "fault", span_of("the last sync failed"));
        peer_save(peer, &ignored);
    }
}

int server_sync(struct peer *peer, struct error *error) {
    struct error cause;
    int code = server_look(peer, &cause);
    code = code == SQLITE_OK ? exchange(peer, &cause) : code;
    if (code == SQLITE_NOTFOUND) { /* a failover or a restore: neither side knows what is missing */
        variables_set_null(&peer->variables, "sent");
        variables_set_null(&peer->variables, "position");
        code = exchange(peer, &cause);
    }
    if (code == SQLITE_OK) {
        return code;
    }
    note_failure(peer);
    return error_set(error, code, "cannot sync with the server: %.900s", cause.message);
}
