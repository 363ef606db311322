#include "stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t is_requested;
static int wake_pipe[2] = {-1, -1};

void stop_request(void) {
    if (!is_requested) {
        int saved_errno = errno;
        is_requested = 1;
        ssize_t ignored = write(wake_pipe[1], "", 1);
        (void)ignored;
        errno = saved_errno;
    }
}

static void on_signal(int number) {
    (void)number;
    stop_request();
}

int stop_on_signals(void) {
    if (pipe(wake_pipe) != 0) {
        return -1;
    }
    fcntl(wake_pipe[0], F_SETFD, FD_CLOEXEC);
    fcntl(wake_pipe[1], F_SETFD, FD_CLOEXEC);
    struct sigaction stop = {.sa_handler = on_signal};
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGHUP, &stop, NULL);
    struct sigaction ignore = {.sa_handler = SIG_IGN}; /* both are then seen as failed writes */
    sigaction(SIGPIPE, &ignore, NULL);
    sigaction(SIGXFSZ, &ignore, NULL);
    return wake_pipe[0];
}

bool stop_is_requested(void) {
    return is_requested;
}
