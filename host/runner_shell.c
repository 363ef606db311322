#include "host/runner_shell.h"

#include "host/files.h"
#include "host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Without a terminal, npx installs whatever package has a missing tool's name, and the one called
 * tsc is not TypeScript. So it may install nothing unasked, nor wait for the registry. */
static void choose_variables(struct arena *arena, const struct runner_request *request,
                             const char *directory, struct child *child, const char **variables) {
    const char *path = path_variable(arena, directory, request->checkout);
    variables[0] = path;
    variables[1] = "npm_config_yes=false";
    const char *tool = npx_tool(arena, request->command);
    if (path && tool && !is_installed(arena, tool, directory, span_of(path + strlen("PATH=")))) {
        variables[2] = "npm_config_offline=true";
        error_set(&child->missing_tool, SQLITE_ERROR,
                  "%s: command not found in node_modules or on the PATH. Install the project's "
                  "packages first",
                  tool);
    }
}

/* Returns 0 or an errno value. */
static int start_child(const char *command, const char *directory, const char *const *variables,
                       struct child *child) {
    int ends[2];
    int fault = process_pipe(ends);
    if (fault) {
        return fault;
    }
    (void)fcntl(ends[0], F_SETFL, O_NONBLOCK);
#ifdef F_SETPIPE_SZ
    (void)fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
#endif
    struct process_plan plan = {
        .words = (const char *[]){"/bin/sh", "-c", command, "sh", NULL},
        .variables = variables,
        .directory = directory,
        .input = PROCESS_NOTHING,
        .output = ends[1],
        .errors = ends[1],
        .standing = PROCESS_OWN_GROUP,
    };
    pid_t pid = 0;
    fault = process_start(&plan, &pid);
    close(ends[1]);
    if (fault) {
        close(ends[0]);
        return fault;
    }
    child->pid = pid;
    child->output = ends[0];
    return 0;
}

int runner_start_shell(const struct runner_request *request, struct child *child,
                       struct error *error) {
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
        const char *variables[MOST_ADDED_VARIABLES + 1] = {0};
        choose_variables(&arena, request, directory, child, variables);
        int fault =
            variables[0] ? start_child(request->command, directory, variables, child) : ENOMEM;
        if (fault) {
            code = error_set(error, SQLITE_ERROR, "could not start in %s: %s", directory,
                             strerror(fault));
        }
    }
    arena_free(&arena);
    return code;
}
