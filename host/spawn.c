#include "host/spawn.h"

#include "host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has no header for it */

enum { PIPE_SIZE = 1024 * 1024, MOST_ADDED_VARIABLES = 3 };

static const char *const tool_folders[] = {".venv/bin", "node_modules/.bin"};

static void add_tool_folders(struct buffer *out, struct arena *arena, const char *folder) {
    for (size_t i = 0; i < COUNT_OF(tool_folders); i++) {
        const char *path = path_join(arena, folder, tool_folders[i]);
        /* PATH cannot spell a colon: the rest would become a folder of its own. */
        if (path && !strchr(path, ':')) {
            buffer_printf(out, "%s:", path);
        }
    }
}

static char *path_variable(struct arena *arena, const char *directory, const char *checkout) {
    const char *inherited = environment_value("PATH");
    struct buffer text = {0};
    buffer_add_text(&text, "PATH=");
    add_tool_folders(&text, arena, directory);
    if (checkout && strcmp(checkout, directory) != 0) {
        add_tool_folders(&text, arena, checkout);
    }
    buffer_add_text(&text, inherited ? inherited : "/usr/local/bin:/usr/bin:/bin");
    char *variable = text.failed ? NULL : arena_copy(arena, buffer_span(&text));
    buffer_free(&text);
    return variable;
}

/* The TOOL of "npx TOOL ...", or NULL. An option or a version asks npx for something else. */
static const char *npx_tool(struct arena *arena, const char *command) {
    struct span rest = span_of(command);
    if (!span_take(&rest, "npx ")) {
        return NULL;
    }
    struct span tool = span_take_until(&rest, ' ');
    for (size_t i = 0; i < tool.size; i++) {
        if (!ascii_is_alnum(tool.data[i]) && (i == 0 || tool.data[i] != '-')) {
            return NULL;
        }
    }
    return tool.size ? arena_copy(arena, tool) : NULL;
}

static bool holds(struct arena *arena, const char *folder, const char *inner, const char *name) {
    return path_exists(path_join(arena, path_join(arena, folder, inner), name));
}

static bool is_installed(struct arena *arena, const char *tool, const char *directory,
                         struct span search_path) {
    while (search_path.size) {
        if (holds(arena, arena_copy(arena, span_take_until(&search_path, ':')), ".", tool)) {
            return true;
        }
    }
    for (const char *folder = directory; folder; folder = path_parent(arena, folder)) {
        if (holds(arena, folder, "node_modules/.bin", tool) ||
            holds(arena, folder, "node_modules", tool)) {
            return true;
        }
        if (strcmp(folder, "/") == 0) {
            break;
        }
    }
    return false;
}

static bool is_among(const char *variable, char *const *variables, size_t count) {
    struct span rest = span_of(variable);
    struct span name = span_take_until(&rest, '=');
    for (size_t i = 0; i < count; i++) {
        struct span other = span_of(variables[i]);
        if (span_same(name, span_take_until(&other, '='))) {
            return true;
        }
    }
    return false;
}

/* Without a terminal, npx installs whatever package has a missing tool's name, and the one called
 * tsc is not TypeScript. So it may install nothing unasked, nor wait for the registry. */
static char **make_environment(struct arena *arena, const struct runner_request *request,
                               const char *directory, struct child *child) {
    size_t inherited = 0;
    while (environ[inherited]) {
        inherited++;
    }
    char **variables = arena_alloc(arena, (inherited + MOST_ADDED_VARIABLES + 1) * sizeof(char *));
    char *path = path_variable(arena, directory, request->checkout);
    if (!variables || !path) {
        return NULL;
    }
    size_t added = 0;
    variables[added++] = path;
    variables[added++] = "npm_config_yes=false";
    const char *tool = npx_tool(arena, request->command);
    if (tool && !is_installed(arena, tool, directory, span_of(path + strlen("PATH=")))) {
        variables[added++] = "npm_config_offline=true";
        error_set(&child->missing_tool, SQLITE_ERROR,
                  "%s: command not found in node_modules or on the PATH. Install the project's "
                  "packages first",
                  tool);
    }
    size_t count = added;
    for (size_t i = 0; i < inherited; i++) {
        if (!is_among(environ[i], variables, added)) {
            variables[count++] = environ[i];
        }
    }
    return arena->failed ? NULL : variables;
}

/* These return 0 or an errno value. */

static int open_pipe(int ends[2]) {
    if (pipe(ends) != 0) {
        return errno;
    }
    (void)fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    (void)fcntl(ends[0], F_SETFL, O_NONBLOCK);
#ifdef F_SETPIPE_SZ
    (void)fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
#endif
    return 0;
}

static int plan_files(posix_spawn_file_actions_t *actions, int output, const char *directory) {
    int fault = posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    fault = fault ? fault : posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO);
    fault = fault
                ? fault
                : posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    return fault ? fault : posix_spawn_file_actions_addchdir_np(actions, directory);
}

static int plan_signals(posix_spawnattr_t *attributes) {
    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    int fault = posix_spawnattr_setsigdefault(attributes, &all);
    fault = fault ? fault : posix_spawnattr_setsigmask(attributes, &none);
    return fault ? fault
                 : posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP |
                                                            POSIX_SPAWN_SETSIGDEF |
                                                            POSIX_SPAWN_SETSIGMASK);
}

static int start_shell(const char *command, const char *directory, char **environment, int output,
                       pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault) {
        return fault;
    }
    fault = posix_spawnattr_init(&attributes);
    if (!fault) {
        char *words[] = {"sh", "-c", (char *)command, NULL};
        fault = plan_files(&actions, output, directory);
        fault = fault ? fault : plan_signals(&attributes);
        fault =
            fault ? fault : posix_spawn(pid, "/bin/sh", &actions, &attributes, words, environment);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

static int start_child(const char *command, const char *directory, char **environment,
                       struct child *child) {
    /* If our parent left SIGCHLD ignored, the system would discard the exit status. */
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN) {
        (void)signal(SIGCHLD, SIG_DFL);
    }
    int ends[2];
    int fault = open_pipe(ends);
    if (fault) {
        return fault;
    }
    pid_t pid = 0;
    fault = start_shell(command, directory, environment, ends[1], &pid);
    close(ends[1]);
    if (fault) {
        close(ends[0]);
        return fault;
    }
    child->pid = pid;
    child->output = ends[0];
    return 0;
}

int spawn_command(const struct runner_request *request, struct child *child, struct error *error) {
    *child = (struct child){.output = -1};
    struct arena arena = {0};
    struct stat status;
    int code = SQLITE_OK;
    const char *directory = path_real(&arena, request->directory);
    if (!directory || stat(directory, &status) != 0 || !S_ISDIR(status.st_mode)) {
        code =
            error_set(error, SQLITE_CANTOPEN, "could not start: the working directory %s %s",
                      request->directory,
                      !directory && errno == ENOENT ? "does not exist" : "is not a usable folder");
    } else {
        char **environment = make_environment(&arena, request, directory, child);
        int fault =
            environment ? start_child(request->command, directory, environment, child) : ENOMEM;
        if (fault) {
            code = error_set(error, SQLITE_ERROR, "could not start in %s: %s", directory,
                             strerror(fault));
        }
    }
    arena_free(&arena);
    return code;
}
