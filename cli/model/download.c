#include "model/download.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

/* Starts curl with its output on the pipe. Its own account of a failure goes to our stderr. */
static int start_curl(const char *url, const int pipe_ends[2], pid_t *curl) {
    const char *words[] = {
        "curl",    "--silent",     "--show-error",
        "--fail",  "--location",   "--globoff",
        "--proto", "=https,http",  "--connect-timeout",
        "30",      "--speed-time", /* gives up on a transfer that has stalled for so many seconds */
        "60",      "--url",        url,
        NULL,
    };
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault) {
        return fault;
    }
    fcntl(pipe_ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(pipe_ends[1], F_SETFD, FD_CLOEXEC);
    fault = posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
    if (!fault) {
        fault = posix_spawnp(curl, words[0], &actions, NULL, (char **)words, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

/* A terminal gets one line that counts up. A log gets a line for each quarter. */
struct progress {
    const struct download *download;
    bool is_terminal;
    int percent; /* last shown; -1 at first */
};

static void show_progress(struct progress *progress, size_t received) {
    const struct download *download = progress->download;
    int percent = (int)(100.0 * (double)received / (double)download->size);
    percent -= progress->is_terminal ? 0 : percent % 25;
    if (percent > progress->percent) {
        progress->percent = percent;
        (void)fprintf(stderr, "Downloading %s: %3d%% of %.1f MB%c", download->name, percent,
                      (double)download->size / 1e6, progress->is_terminal ? '\r' : '\n');
    }
}

/* Copies to the end of the input, but never more than the expected size. */
static int receive(const struct download *download, int input, size_t *received,
                   struct error *error) {
    struct progress progress = {download, isatty(STDERR_FILENO), -1};
    char chunk[1 << 16];
    int code = SQLITE_OK;
    for (ssize_t size = 0; code == SQLITE_OK && (size = read(input, chunk, sizeof chunk)) > 0;) {
        *received += size;
        if (*received > download->size) {
            code = error_set(error, SQLITE_ERROR, "the server sent more than the file's %zu bytes",
                             download->size);
        } else if (fwrite(chunk, size, 1, download->out) != 1) {
            code = error_set(error, SQLITE_ERROR, "cannot save it: %s", strerror(errno));
        } else {
            show_progress(&progress, *received);
        }
    }
    if (progress.is_terminal && progress.percent >= 0) {
        (void)fputc('\n', stderr);
    }
    return code;
}

static int follow_curl(const struct download *download, pid_t curl, int input,
                       struct error *error) {
    size_t received = 0;
    int code = receive(download, input, &received, error);
    if (code != SQLITE_OK) {
        kill(curl, SIGKILL);
    }
    int status = 0;
    waitpid(curl, &status, 0);
    if (code != SQLITE_OK || received == download->size) {
        return code;
    }
    if (status != 0) {
        return error_set(error, SQLITE_ERROR, "curl failed after %zu of %zu bytes", received,
                         download->size);
    }
    return error_set(error, SQLITE_ERROR, "the server sent %zu bytes, and the file has %zu",
                     received, download->size);
}

int download_run(const struct download *download, struct error *error) {
    int pipe_ends[2];
    if (pipe(pipe_ends) != 0) {
        return error_set(error, SQLITE_ERROR, "cannot make a pipe: %s", strerror(errno));
    }
    pid_t curl = 0;
    int fault = start_curl(download->url, pipe_ends, &curl);
    close(pipe_ends[1]);
    int code = fault ? error_set(error, SQLITE_ERROR, "cannot run curl (%s); is it installed?",
                                 strerror(fault))
                     : follow_curl(download, curl, pipe_ends[0], error);
    close(pipe_ends[0]);
    return code;
}
