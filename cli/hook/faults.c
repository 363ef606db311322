#include "hook/faults.h"

#include "host/files.h"
#include "host/process.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_LOG = 16 * 1024, LONGEST_LINE = 1024, TIME_DIGITS = 12 };

/* Found beforehand, since a signal handler may not allocate. */
static char log_path[PATH_MAX];
static const struct second_try *volatile second_try;

const char *fault_log_path(struct arena *arena) {
    return path_join(arena, xdg_folder(arena, "XDG_STATE_HOME", ".local/state"),
                     "reflect/hook.log");
}

/* From the top down, since folder_make allocates when a parent is missing. */
static void make_parents(char *path) {
    struct error ignored;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        folder_make(path, S_IRWXU, &ignored);
        *slash = '/';
    }
}

/* A line is the time in seconds since 1970, a space and the message. A full log starts again. */
void fault_log_add(const char *message) {
    char path[sizeof log_path];
    memcpy(path, log_path, sizeof path);
    make_parents(path);
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int file = open(path, flags, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return;
    }
    char line[LONGEST_LINE];
    time_t seconds = time(NULL);
    for (int i = TIME_DIGITS - 1; i >= 0; i--, seconds /= 10) {
        line[i] = (char)('0' + seconds % 10);
    }
    size_t size = TIME_DIGITS;
    for (line[size++] = ' '; *message && size < sizeof line - 1; message++) {
        line[size++] = (unsigned char)*message < ' ' ? ' ' : *message;
    }
    line[size++] = '\n';
    if (lseek(file, 0, SEEK_END) + (off_t)size <= LONGEST_LOG || ftruncate(file, 0) == 0) {
        file_write_all(file, (struct span){line, size});
    }
    close(file);
}

/* SQLite rolls back whatever was under way. */
static void give_up(int number) {
    fault_log_add(number == SIGALRM ? "the hook ran out of time" : "the hook crashed");
    if (number == SIGALRM && second_try) {
        process_detach_with_input(second_try->words, second_try->input);
    }
    _exit(0);
}

void faults_set_second_try(const struct second_try *next) {
    second_try = next;
}

void faults_guard_process(int milliseconds) {
    struct arena arena = {0};
    const char *path = fault_log_path(&arena);
    if (path && strlen(path) < sizeof log_path) {
        memcpy(log_path, path, strlen(path) + 1);
    }
    arena_free(&arena);

    static const int fatal[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        sigaction(fatal[i], &(struct sigaction){.sa_handler = give_up}, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    struct timeval delay = {milliseconds / 1000, milliseconds % 1000 * 1000};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
}
