#include "host/process.h"

#include "host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
extern char **environ;
#endif

int process_pipe(int ends[2]) {
    int made[2];
    if (pipe(made) != 0) {
        return errno;
    }
    int fault = 0;
    for (int i = 0; i < 2; i++) {
        ends[i] = fcntl(made[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        fault = ends[i] < 0 ? errno : fault;
    }
    for (int i = 0; i < 2; i++) {
        close(made[i]);
        if (fault && ends[i] >= 0) {
            close(ends[i]);
        }
    }
    return fault;
}

static size_t count_of_words(const char *const *words) {
    size_t count = 0;
    while (words && words[count]) {
        count++;
    }
    return count;
}

static bool is_set_by(const char *variable, const char *const *variables) {
    for (; variables && *variables; variables++) {
        if (strncmp(variable, *variables, strcspn(*variables, "=") + 1) == 0) {
            return true;
        }
    }
    return false;
}

static const char **make_environment(struct arena *arena, const char *const *added) {
    const char *const *inherited = (const char *const *)environ;
    size_t most = count_of_words(inherited) + count_of_words(added);
    const char **variables = (const char **)arena_alloc(arena, (most + 1) * sizeof(char *));
    size_t count = 0;
    for (; variables && added && added[count]; count++) {
        variables[count] = added[count];
    }
    for (; variables && inherited && *inherited; inherited++) {
        if (!is_set_by(*inherited, added)) {
            variables[count++] = *inherited;
        }
    }
    return variables;
}

static int plan_files(posix_spawn_file_actions_t *actions, const struct process_plan *plan) {
    const int streams[] = {plan->input, plan->output, plan->errors};
    int fault = 0;
    for (int i = 0; i <= STDERR_FILENO && !fault; i++) {
        if (streams[i] == PROCESS_NOTHING) {
            fault = posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
        } else if (streams[i] != PROCESS_SAME_AS_OURS) {
            fault = posix_spawn_file_actions_adddup2(actions, streams[i], i);
        }
    }
    return fault || !plan->directory
               ? fault
               : posix_spawn_file_actions_addchdir_np(actions, plan->directory);
}

static int plan_signals(posix_spawnattr_t *attributes, const struct process_plan *plan) {
    static const short flags[] = {
        [PROCESS_BESIDE_US] = POSIX_SPAWN_SETSIGMASK,
        [PROCESS_OWN_GROUP] =
            POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP,
        [PROCESS_OWN_SESSION] = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID,
    };
    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    const sigset_t *blocked = plan->blocked_signals ? plan->blocked_signals : &none;
    int fault = posix_spawnattr_setsigdefault(attributes, &all);
    fault = fault ? fault : posix_spawnattr_setsigmask(attributes, blocked);
    return fault ? fault : posix_spawnattr_setflags(attributes, flags[plan->standing]);
}

int process_start(const struct process_plan *plan, pid_t *pid) {
    /* If our parent left SIGCHLD ignored, the system would discard the exit status. */
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN) {
        (void)signal(SIGCHLD, SIG_DFL);
    }
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault) {
        return fault;
    }
    fault = posix_spawnattr_init(&attributes);
    if (!fault) {
        struct arena arena = {0};
        const char **environment = make_environment(&arena, plan->variables);
        fault = environment ? plan_files(&actions, plan) : ENOMEM;
        fault = fault ? fault : plan_signals(&attributes, plan);
        fault = fault ? fault
                      : posix_spawnp(pid, plan->words[0], &actions, &attributes,
                                     (char *const *)plan->words, (char *const *)environment);
        arena_free(&arena);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

/* A shell starts it and ends, so that it is not our child. */
int process_detach(const struct process_plan *plan) {
    static const char *const shell[] = {"/bin/sh", "-c", "\"$@\" &", "sh"};
    struct arena arena = {0};
    size_t size = count_of_words(plan->words) * sizeof(char *);
    char *words = arena_alloc(&arena, sizeof shell + size + sizeof(char *));
    if (!words) {
        return ENOMEM;
    }
    memcpy(words, (const void *)shell, sizeof shell);
    memcpy(words + sizeof shell, (const void *)plan->words, size);
    struct process_plan detached = *plan;
    detached.words = (const char *const *)words;
    detached.input = detached.output = detached.errors = PROCESS_NOTHING;
    detached.standing = PROCESS_OWN_SESSION;
    pid_t pid = 0;
    int fault = process_start(&detached, &pid);
    if (!fault) {
        process_wait(pid);
    }
    arena_free(&arena);
    return fault;
}

bool process_fork_detached(void) {
    if (fork() != 0) {
        return false;
    }
    setsid();
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; nothing >= 0 && stream <= STDERR_FILENO; stream++) {
        dup2(nothing, stream);
    }
    return true;
}

/* posix_spawn may allocate. A second process feeds the pipe, so that the caller does not wait. */
void process_detach_with_input(const char *const *words, struct span input) {
    int ends[2] = {-1, -1};
    if (!process_fork_detached()) {
        return;
    }
    if (process_pipe(ends) == 0 && fork() == 0) {
        dup2(ends[0], STDIN_FILENO);
        execv(words[0], (char *const *)words);
    } else if (close(ends[0]) == 0) {
        file_write_all(ends[1], input);
    }
    _exit(0);
}

int process_wait(pid_t pid) {
    int status = 0;
    while (waitpid(pid, &status, 0) < 0) {
        if (errno != EINTR) {
            return -1;
        }
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const char *own_program(struct arena *arena) {
#ifdef __APPLE__
    /* Homebrew's link outlives an upgrade, and its target does not. */
    char path[PATH_MAX];
    uint32_t size = sizeof path;
    if (_NSGetExecutablePath(path, &size) != 0) {
        return NULL;
    }
    return path_join(arena, path_real(arena, "."), arena_copy(arena, span_of(path)));
#else
    return path_real(arena, "/proc/self/exe");
#endif
}

const char *sibling_program(struct arena *arena, const char *name) {
    return path_join(arena, path_parent(arena, own_program(arena)), name);
}
