/* reflect-mcp: reads one message a line from stdin, and waits on evaluators in the same loop. */
#include "base/version.h"
#include "host/memory.h"
#include "host/trust.h"
#include "protocol.h"
#include "stop.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    KEPT_END_SIZE = 256,
    IDLE_AFTER_MS = 50,
    GRACE_AFTER_INPUT_MS = 700, /* lets a quick evaluator answer a piped request */
};

struct input {
    struct buffer pending; /* the start of a line; of an overlong one, only its two ends */
    bool is_overlong;
    bool has_ended;
};

static void end_line(struct server *server, struct input *input) {
    if (input->is_overlong || input->pending.failed) {
        struct error refusal;
        error_set(&refusal, SQLITE_OK, "the message is larger than %d MB",
                  MAX_MESSAGE_BYTES / 1024 / 1024);
        server_refuse_line(server, buffer_span(&input->pending), RPC_INVALID_REQUEST,
                           input->is_overlong ? refusal.message : "out of memory");
    } else {
        server_handle_line(server, buffer_span(&input->pending));
    }
    buffer_free(&input->pending);
    input->is_overlong = false;
}

static void extend_line(struct input *input, struct span piece) {
    struct buffer *pending = &input->pending;
    buffer_add(pending, piece);
    input->is_overlong = input->is_overlong || pending->size > MAX_MESSAGE_BYTES;
    if (input->is_overlong && !pending->failed) {
        memmove(pending->data + KEPT_END_SIZE, pending->data + pending->size - KEPT_END_SIZE,
                KEPT_END_SIZE);
        buffer_truncate(pending, (size_t)2 * KEPT_END_SIZE);
    }
}

static void read_input(struct server *server, struct input *input) {
    char bytes[READ_SIZE];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) {
        input->has_ended = true;
        end_line(server, input);
    }
    for (struct span rest = {bytes, count > 0 ? (size_t)count : 0};
         rest.size && !stop_is_requested();) {
        size_t size = rest.size;
        struct span piece = span_take_until(&rest, '\n');
        extend_line(input, piece);
        if (piece.size < size) {
            end_line(server, input);
        }
    }
}

static void step_evaluations(struct server *server, bool cancels) {
    for (struct evaluation **link = &server->running; *link;) {
        struct evaluation *evaluation = *link;
        if (cancels) {
            evaluation_cancel(evaluation);
        }
        if (evaluation_step(evaluation, &server->workspace)) {
            *link = evaluation->next;
            server->running_count--;
            evaluation_free(evaluation);
        } else {
            link = &evaluation->next;
        }
    }
}

/* Waits at most `longest` (-1: without limit). True when stdin has something. */
static bool wait_for_events(const struct server *server, int input, int stop, int longest) {
    struct pollfd events[MAX_RUNNING + 2] = {{input, POLLIN, 0}, {stop, POLLIN, 0}};
    nfds_t count = 2;
    for (const struct evaluation *running = server->running; running; running = running->next) {
        int wait = evaluation_wait_milliseconds(running);
        longest = longest < 0 || wait < longest ? wait : longest;
        int output = running->runner ? runner_descriptor(running->runner) : -1;
        events[count++] = (struct pollfd){output, POLLIN, 0};
    }
    return poll(events, count, longest) > 0 && events[0].revents;
}

static bool do_idle_work(struct server *server) {
    struct workspace *workspace = &server->workspace;
    struct error ignored; /* the next call reports it */
    return project_load(&server->project, workspace, &ignored) == SQLITE_OK &&
           trust_holds(workspace) && workspace_backfill(workspace);
}

static void serve(struct server *server, int stop) {
    struct input input = {0};
    int64_t idle_from = 0;
    while (!input.has_ended && !stop_is_requested()) {
        workspace_close_if_tracked(&server->workspace);
        bool is_idle = monotonic_milliseconds() >= idle_from;
        int idle_wait = is_idle ? 1 : IDLE_AFTER_MS;
        if (wait_for_events(server, STDIN_FILENO, stop, server->has_idle_work ? idle_wait : -1)) {
            read_input(server, &input);
            idle_from = monotonic_milliseconds() + IDLE_AFTER_MS;
        } else if (is_idle && server->has_idle_work) {
            server->has_idle_work = do_idle_work(server);
        }
        step_evaluations(server, false);
    }
    buffer_free(&input.pending);

    int64_t deadline = monotonic_milliseconds() + GRACE_AFTER_INPUT_MS;
    while (server->running) {
        step_evaluations(server, stop_is_requested() || monotonic_milliseconds() >= deadline);
        wait_for_events(server, -1, -1, server->running ? IDLE_AFTER_MS : 0);
    }
}

int main(int count, char **words) {
    if (count == 2 && strcmp(words[1], "--version") == 0) {
        return puts("reflect-mcp " REFLECT_VERSION) < 0;
    }
    bool has_project = count == 3 && strcmp(words[1], "--project") == 0;
    if (count > 1 && !has_project) {
        bool is_help = strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0;
        (void)fputs("Usage: reflect-mcp [--project FOLDER | --version]\n\nServes reflect's tools "
                    "over MCP on stdin and "
                    "stdout.\n'reflect install' registers it with an agent.\n",
                    is_help ? stdout : stderr);
        return is_help ? 0 : 2;
    }
    memory_set_up();
    struct server server = {0};
    int stop = stop_on_signals();
    project_name(&server.project, has_project ? words[2] : "");
    project_start(&server.project, &server.workspace);
    serve(&server, stop);
    workspace_free(&server.workspace);
    buffer_free(&server.project.folder);
    return 0;
}
