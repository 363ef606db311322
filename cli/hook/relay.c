#include "hook/relay.h"

#include "host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TAIL_SIZE = 4096,
    STREAMS = 2,
    PIECE_SIZE = 64 * 1024,
    WAKE_MS = 100,
    MOST_LAST_PIECES = 16
};

static const int relayed_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static volatile sig_atomic_t child_id;
static volatile sig_atomic_t was_signalled;

struct stream {
    int source; /* -1 when closed */
    int target;
    struct buffer line; /* unfinished, so that the two streams mix only as whole lines */
};

/* The terminal signals the child by itself. */
static void pass_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved = errno;
    was_signalled |= number != SIGUSR1 && number != SIGUSR2;
    if (child_id > 0 && info->si_pid) {
        kill(child_id, number);
    }
    errno = saved;
}

static void just_wake(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context;
}

/* A signal that was ignored stays so, for the child too. */
static void catch_signal(int number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction before;
    if (number == SIGCHLD ||
        (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)) {
        sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO},
                  NULL);
    }
}

/* Then one pipe keeps the order of the lines. */
static bool streams_are_joined(void) {
    struct stat out;
    struct stat err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

/* Signals wait until the child's id is known. */
static int spawn(char *const *words, int output, int errors) {
    sigset_t relayed;
    sigset_t usual;
    sigemptyset(&relayed);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++) {
        sigaddset(&relayed, relayed_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &relayed, &usual);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++) {
        catch_signal(relayed_signals[i], pass_signal);
    }
    catch_signal(SIGCHLD, just_wake);
    catch_signal(SIGPIPE, just_wake);
    catch_signal(SIGXFSZ, just_wake);
    struct process_plan plan = {.words = (const char *const *)words,
                                .output = output,
                                .errors = errors,
                                .blocked_signals = &usual};
    pid_t child = 0;
    int failure = process_start(&plan, &child);
    child_id = failure ? 0 : child;
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return failure;
}

static int start(char *const *words, struct stream *streams) {
    int count = streams_are_joined() ? 1 : STREAMS;
    int inlets[STREAMS] = {-1, -1};
    int failure = 0;
    for (int i = 0; i < count && !failure; i++) {
        int ends[2];
        failure = process_pipe(ends);
        streams[i].source = failure ? -1 : ends[0];
        inlets[i] = failure ? -1 : ends[1];
    }
    failure = failure ? failure : spawn(words, inlets[0], inlets[count - 1]);
    for (int i = 0; i < count; i++) {
        if (inlets[i] >= 0) {
            close(inlets[i]);
        }
    }
    return failure;
}

static void note(struct relay *relay, struct span text) {
    if (relay->reader) {
        log_reader_feed(relay->reader, text);
    }
    struct buffer *tail = &relay->tail;
    buffer_add(tail, text);
    if (tail->size > TAIL_SIZE) {
        memmove(tail->data, tail->data + tail->size - TAIL_SIZE, TAIL_SIZE);
        buffer_truncate(tail, TAIL_SIZE);
    }
}

static void note_lines(struct relay *relay, struct stream *stream, struct span piece) {
    size_t whole = piece.size;
    while (whole && piece.data[whole - 1] != '\n') {
        whole--;
    }
    if (whole || stream->line.size >= PIECE_SIZE) {
        note(relay, buffer_span(&stream->line));
        note(relay, span_head(piece, whole));
        buffer_truncate(&stream->line, 0);
    }
    buffer_add(&stream->line, span_from(piece, whole));
}

/* The target may have been set not to block. */
static bool write_fully(int target, struct span bytes) {
    while (bytes.size) {
        ssize_t written = write(target, bytes.data, bytes.size);
        if (written >= 0) {
            bytes = span_from(bytes, (size_t)written);
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = target, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

/* When our own output is closed, the child finds its output closed too. */
static void copy_piece(struct relay *relay, struct stream *stream) {
    char bytes[PIECE_SIZE];
    ssize_t size = read(stream->source, bytes, sizeof bytes);
    if (size < 0 && errno == EINTR) {
        return;
    }
    struct span piece = {bytes, size > 0 ? (size_t)size : 0};
    bool is_written = write_fully(stream->target, piece);
    note_lines(relay, stream, piece);
    relay->was_interrupted |= !is_written;
    if (size <= 0 || !is_written) {
        close(stream->source);
        stream->source = -1;
    }
}

static bool copy_ready(struct relay *relay, struct stream *streams, int wait_ms) {
    struct pollfd ready[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        ready[i] = (struct pollfd){.fd = streams[i].source, .events = POLLIN};
    }
    int count = poll(ready, STREAMS, wait_ms);
    for (int i = STREAMS - 1; i >= 0 && count > 0; i--) {
        if (ready[i].revents) {
            copy_piece(relay, &streams[i]);
        }
    }
    return count != 0;
}

/* Something that the child left running may hold the pipes for ever, so its end is ours. */
static int copy_until_exit(struct relay *relay, struct stream *streams) {
    int status = 0;
    for (;;) {
        bool has_output = streams[0].source >= 0 || streams[1].source >= 0;
        pid_t ended = waitpid(child_id, &status, has_output ? WNOHANG : 0);
        if (ended > 0 || (ended < 0 && errno != EINTR)) {
            break;
        }
        copy_ready(relay, streams, has_output ? WAKE_MS : 0);
    }
    child_id = 0;
    for (int i = 0; i < MOST_LAST_PIECES && copy_ready(relay, streams, 0); i++) {
    }
    return status;
}

int relay_run(struct relay *relay, char *const *words) {
    struct stream streams[STREAMS] = {{.source = -1, .target = STDOUT_FILENO},
                                      {.source = -1, .target = STDERR_FILENO}};
    int failure = start(words, streams);
    int status = failure ? 0 : copy_until_exit(relay, streams);
    for (int i = 0; i < STREAMS; i++) {
        note(relay, buffer_span(&streams[i].line));
        buffer_free(&streams[i].line);
        if (streams[i].source >= 0) {
            close(streams[i].source);
        }
    }
    relay->signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    relay->exit_code = relay->signal_number ? 128 + relay->signal_number : WEXITSTATUS(status);
    relay->was_interrupted |= was_signalled;
    return failure;
}

void relay_repeat_signal(const struct relay *relay) {
    if (relay->signal_number) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours would replace the child's */
        signal(relay->signal_number, SIG_DFL);
        raise(relay->signal_number);
    }
}
