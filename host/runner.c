/* Watches one child. The end of its output is not its exit, nor the reverse, so both are checked.
 * The shell is reaped last: until then its id, which is also the group's, cannot be reused. */
#include "host/runner.h"

#include "host/runner_shell.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 256 * 1024,
    CHUNKS_IN_A_STEP = 4, /* as much as the pipe can hold */
    LONGEST_NAME = 256,

    /* Milliseconds. */
    EXIT_CHECK_INTERVAL = 25,
    GRACE_AFTER_EXIT = 50,
    GRACE_AFTER_SIGTERM = 300,
    GRACE_AFTER_SIGKILL = 1000,
};

enum phase { PHASE_RUNNING, PHASE_ASKED_TO_END, PHASE_KILLED, PHASE_OVER };

struct runner {
    struct child child;
    struct log_reader *reader;
    enum phase phase;
    int64_t deadline;  /* of this phase */
    int64_t closed_at; /* when the output ended */
    bool has_exited;
    int timeout_secs;
    char name[LONGEST_NAME];
    struct ending ending;
    struct error fault;
    char chunk[];
};

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

struct runner *runner_start(const struct runner_request *request) {
    struct runner *runner = sqlite3_malloc64(sizeof *runner + CHUNK_SIZE);
    if (!runner) {
        return NULL;
    }
    *runner = (struct runner){
        .reader = request->reader,
        .deadline = now() + (int64_t)request->timeout_secs * 1000,
        .timeout_secs = request->timeout_secs,
    };
    sqlite3_snprintf(sizeof runner->name, runner->name, "%s",
                     request->name ? request->name : "NAME");
    if (runner_start_shell(request, &runner->child, &runner->fault) != SQLITE_OK) {
        runner->ending.fault = runner->fault.message;
        runner->phase = PHASE_OVER;
    }
    return runner;
}

int runner_descriptor(const struct runner *runner) {
    return runner->child.output;
}

int runner_wait_milliseconds(const struct runner *runner) {
    if (runner->phase == PHASE_OVER) {
        return 0;
    }
    int64_t time = now();
    int64_t wait = runner->phase == PHASE_KILLED ? 1 : EXIT_CHECK_INTERVAL;
    /* The exit nearly always follows the end of the output at once. */
    if (runner->child.output < 0 && time - runner->closed_at < wait) {
        wait = time - runner->closed_at + 1;
    }
    int64_t left = runner->deadline > time ? runner->deadline - time : 0;
    return (int)(left < wait ? left : wait);
}

static void close_output(struct runner *runner) {
    if (runner->child.output >= 0) {
        close(runner->child.output);
        runner->child.output = -1;
        runner->closed_at = now();
    }
}

static void read_output(struct runner *runner) {
    /* Bounded by bytes, so that a step after the exit takes all that was written before it. */
    size_t budget = (size_t)CHUNK_SIZE * CHUNKS_IN_A_STEP;
    for (size_t total = 0; total < budget && runner->child.output >= 0;) {
        ssize_t size = read(runner->child.output, runner->chunk, CHUNK_SIZE);
        if (size > 0) {
            log_reader_feed(runner->reader, (struct span){runner->chunk, (size_t)size});
            total += (size_t)size;
        } else if (size < 0 && errno == EAGAIN) {
            return;
        } else if (size == 0 || errno != EINTR) {
            close_output(runner);
        }
    }
}

static void enter_phase(struct runner *runner, enum phase phase, int grace) {
    (void)kill(-runner->child.pid, phase == PHASE_KILLED ? SIGKILL : SIGTERM);
    runner->phase = phase;
    runner->deadline = now() + grace;
}

/* Ends the run for the reason that is in `fault`. */
static void stop(struct runner *runner) {
    runner->ending = (struct ending){.fault = runner->fault.message};
    enter_phase(runner, PHASE_ASKED_TO_END, GRACE_AFTER_SIGTERM);
}

static void record_exit(struct runner *runner, const siginfo_t *exit) {
    if (exit->si_code != CLD_EXITED) {
        error_set(&runner->fault, SQLITE_ERROR, "killed by signal %d (%s)", exit->si_status,
                  strsignal(exit->si_status));
        runner->ending.fault = runner->fault.message;
    } else if (exit->si_status != 0 && runner->child.missing_tool.message[0]) {
        runner->ending.fault = runner->child.missing_tool.message;
    } else {
        runner->ending = (struct ending){.has_exit_code = true, .exit_code = exit->si_status};
    }
}

static void check_exit(struct runner *runner) {
    siginfo_t exit = {0};
    int result = waitid(P_PID, (id_t)runner->child.pid, &exit, WEXITED | WNOHANG | WNOWAIT);
    runner->has_exited = result == 0 && exit.si_pid != 0;
    if (runner->has_exited && runner->phase == PHASE_RUNNING) {
        record_exit(runner, &exit);
        enter_phase(runner, PHASE_ASKED_TO_END, GRACE_AFTER_EXIT);
    }
}

bool runner_step(struct runner *runner) {
    if (runner->phase == PHASE_OVER) {
        return true;
    }
    check_exit(runner);
    read_output(runner);
    if (runner->phase == PHASE_RUNNING && now() >= runner->deadline) {
        error_set(&runner->fault, SQLITE_ERROR,
                  "timed out after %d s. To allow more, raise eval.%s.timeout_secs in reflect.toml",
                  runner->timeout_secs, runner->name);
        stop(runner);
    }
    bool is_finished = runner->has_exited && runner->child.output < 0;
    if (runner->phase == PHASE_ASKED_TO_END && (is_finished || now() >= runner->deadline)) {
        enter_phase(runner, PHASE_KILLED, GRACE_AFTER_SIGKILL);
    }
    /* A process stuck in the kernel outlives even SIGKILL, and must not hold up the answer. */
    if (runner->phase == PHASE_KILLED && (runner->has_exited || now() >= runner->deadline)) {
        read_output(runner);
        close_output(runner);
        (void)waitpid(runner->child.pid, NULL, WNOHANG);
        runner->phase = PHASE_OVER;
    }
    return runner->phase == PHASE_OVER;
}

void runner_cancel(struct runner *runner) {
    if (runner->phase == PHASE_RUNNING) {
        error_set(&runner->fault, SQLITE_ERROR, "cancelled");
        stop(runner);
    }
}

const struct ending *runner_ending(const struct runner *runner) {
    return &runner->ending;
}

void runner_free(struct runner *runner) {
    if (runner && runner->phase != PHASE_OVER) {
        close_output(runner); /* the reader may be gone already */
        enter_phase(runner, PHASE_KILLED, GRACE_AFTER_SIGKILL);
        while (!runner_step(runner)) {
            (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        }
    }
    sqlite3_free(runner);
}
