/* reflect hook: answers one event of a coding agent. It must never get in the agent's way, so it
 * always ends in time, with status 0 and nothing on stderr. */
#include "command.h"
#include "hook/faults.h"
#include "hook/respond.h"
#include "host/files.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    TIME_LIMIT_MS = 850, /* which leaves time to start and to end within a second */
    INPUT_PATIENCE_MS = 300,
    LARGEST_EVENT = 32 * 1024 * 1024,
    PIECE_SIZE = 64 * 1024,
};

/* An input that falls silent without closing may hold a whole event all the same. */
static int read_input(struct buffer *input, struct error *error) {
    while (input->size <= LARGEST_EVENT) {
        int ready =
            poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, INPUT_PATIENCE_MS);
        if (ready == 0 && span_ends(span_trim_end(buffer_span(input)), "}")) {
            return SQLITE_OK;
        }
        char piece[PIECE_SIZE];
        ssize_t size = ready ? read(STDIN_FILENO, piece, sizeof piece) : -1;
        if (ready && (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN))) {
            return input->failed ? error_no_memory(error) : SQLITE_OK;
        }
        buffer_add(input, (struct span){piece, size > 0 ? (size_t)size : 0});
    }
    return error_set(error, SQLITE_TOOBIG, "the event is larger than %d bytes", LARGEST_EVENT);
}

static int run(const struct invocation *invocation) {
    faults_guard_process(TIME_LIMIT_MS);
    struct arena arena = {0};
    struct buffer input = {0};
    struct buffer context = {0};
    struct buffer answer = {0};
    struct event event;
    struct error error;
    int code = read_input(&input, &error);
    if (code == SQLITE_OK) {
        code = event_read(&arena, invocation_option(invocation, "agent"), buffer_span(&input),
                          &event, &error);
    }
    if (code == SQLITE_OK) {
        code = hook_respond(&arena, &event, &context, &error);
    }
    if (code != SQLITE_OK) {
        fault_log_add(error.message);
    } else if (context.size && !context.failed) {
        event_add_answer(&event, buffer_span(&context), &answer);
        file_write_all(STDOUT_FILENO, answer.failed ? span_of("") : buffer_span(&answer));
    }
    buffer_free(&answer);
    buffer_free(&context);
    buffer_free(&input);
    arena_free(&arena);
    return EXIT_OK;
}

const struct command hook_command = {
    .name = "hook",
    .summary = "Answer one event of a coding agent, read from stdin",
    .details =
        "`reflect install` registers this. It records failed commands, and adds the lessons\n"
        "known for them to the agent's context. It always exits 0 within a second, and\n"
        "`reflect doctor` shows its faults.",
    .options = {{"agent", "NAME", "claude-code, codex, gemini or cursor"}},
    .never_fails = true,
    .run = run,
};
