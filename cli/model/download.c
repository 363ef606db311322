#include "model/download.h"

#include "host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { CURL_HTTP_ERROR = 22 };

/* Starts curl with its output on the pipe. Its own account of a failure goes to our stderr.
 * The token goes through its input, since any user can read a process's arguments. */
static int start_curl(const char *url, const char *token, int output, pid_t *curl) {
    const char *words[] = {
        "curl",
        "--silent",
        "--show-error",
        "--fail",
        "--location",
        "--globoff",
        "--proto",
        "=https,http",
        "--connect-timeout",
        "30",
        "--speed-time",
        "60", /* gives up on a transfer that has stalled for so many seconds */
        "--retry",
        "5", /* after a 429 or a 5xx, waiting as long as the server asks */
        "--header",
        "@-",
        "--url",
        url,
        NULL,
    };
    int headers[2];
    int fault = process_pipe(headers);
    if (fault) {
        return fault;
    }
    if (token) {
        dprintf(headers[1], "Authorization: Bearer %.500s\n", token);
    }
    close(headers[1]);
    fault = process_start(
        &(struct process_plan){.words = words, .input = headers[0], .output = output}, curl);
    close(headers[0]);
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
    int status = process_wait(curl);
    if (code != SQLITE_OK || received == download->size) {
        return code;
    }
    if (status == CURL_HTTP_ERROR) {
        return error_set(error, SQLITE_NOTFOUND, "the server refused it");
    }
    if (status != 0) {
        return error_set(error, SQLITE_ERROR, "curl failed after %zu of %zu bytes", received,
                         download->size);
    }
    return error_set(error, SQLITE_ERROR, "the server sent %zu bytes, and the file has %zu",
                     received, download->size);
}

int download_url(const struct download *download, const char *url, const char *token,
                 struct error *error) {
    int pipe_ends[2];
    int fault = process_pipe(pipe_ends);
    if (fault) {
        return error_set(error, SQLITE_ERROR, "cannot make a pipe: %s", strerror(fault));
    }
    pid_t curl = 0;
    fault = start_curl(url, token, pipe_ends[1], &curl);
    close(pipe_ends[1]);
    int code = fault ? error_set(error, SQLITE_ERROR, "cannot run curl (%s); is it installed?",
                                 strerror(fault))
                     : follow_curl(download, curl, pipe_ends[0], error);
    close(pipe_ends[0]);
    return code;
}

int download_file(const struct download *download, const char *path, struct error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return error_set(error, SQLITE_ERROR, "%s", strerror(errno));
    }
    size_t received = 0;
    int code = receive(download, file, &received, error);
    close(file);
    return code;
}
