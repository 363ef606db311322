/* reflect hook: answers one event of a coding agent. It must never get in the agent's way, so it
 * always ends in time, with status 0 and nothing on stderr. */
#include "command.h"
#include "hook/faults.h"
#include "hook/respond.h"
#include "host/files.h"
#include "host/process.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    TIME_LIMIT_MS = 850, /* which leaves time to start and to end within a second */
    LATE_TIME_LIMIT_MS = 60000,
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

static int answer(const struct invocation *invocation, struct span input, struct arena *arena,
                  struct error *error) {
    const struct agent *agent = agent_named(invocation_option(invocation, "agent"));
    struct buffer text = {0};
    if (!agent || !agent->events) {
        add_agent_names(&text, true);
        return error_set(error, SQLITE_ERROR, "--agent must be %s", arena_take(arena, &text).data);
    }
    struct event event;
    int code = event_read(arena, agent, input, &event, error);
    if (code != SQLITE_OK) {
        return code;
    }
    bool is_borrowed = event.agent != agent || invocation_option(invocation, "plugin");
    const char *late_key = invocation_option(invocation, "late");
    event.command.is_late = late_key;

    /* On a starved machine the answer may be lost, but not the run. Time may also run out just
     * after the commit, so both tries record it under one key. */
    const char *own_key = late_key ? late_key
                                   : arena_printf(arena, "hook:%d:%lld", (int)getpid(),
                                                  (long long)monotonic_milliseconds());
    event.command.key = event.command.key ? event.command.key : own_key;
    bool may_try_again = event.kind == EVENT_AFTER_COMMAND && !event.command.is_late;
    const char *plugin = invocation_option(invocation, "plugin") ? "--plugin" : NULL;
    const char *words[] = {may_try_again && own_key ? own_program(arena) : NULL,
                           "hook",
                           "--late",
                           own_key,
                           "--agent",
                           agent->name,
                           plugin,
                           NULL};
    faults_set_second_try(words[0] ? &(struct second_try){words, input} : NULL);
    struct workspace workspace = {0};
    code = hook_respond(arena, &workspace, &event, is_borrowed, &text, error);
    faults_set_second_try(NULL);
    if (text.size && !text.failed) { /* a fault in recording is no reason to hold it back */
        struct buffer json = {0};
        event_add_answer(&event, buffer_span(&text), &json);
        file_write_all(STDOUT_FILENO, arena_take(arena, &json));
    }
    workspace_free(&workspace); /* after the answer, since it may wait for the disk */
    buffer_free(&text);
    return code;
}

static int run(const struct invocation *invocation) {
    faults_guard_process(invocation_option(invocation, "late") ? LATE_TIME_LIMIT_MS
                                                               : TIME_LIMIT_MS);
    struct arena arena = {0};
    struct buffer input = {0};
    struct error error;
    if (read_input(&input, &error) != SQLITE_OK ||
        answer(invocation, buffer_span(&input), &arena, &error) != SQLITE_OK) {
        fault_log_add(error.message);
    }
    buffer_free(&input);
    arena_free(&arena);
    return EXIT_OK;
}

const struct command hook_command = {
    .name = "hook",
    .summary = "Answer one event of a coding agent, read from stdin",
    .details = "`reflect install` registers this. It records commands, and adds the lessons and\n"
               "remedies that apply to the agent's context. It always exits 0 within a second,\n"
               "and `reflect doctor` shows its faults.",
    .options = {{"agent", "NAME", "The agent that sends the event"},
                {"plugin", NULL, "Do nothing if `reflect install` has registered the event too"},
                {"late", "KEY",
                 "Only record the command; a hook that runs out of time starts this"}},
    .never_fails = true,
    .run = run,
};
