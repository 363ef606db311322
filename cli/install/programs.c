#include "install/programs.h"

#include "agents/agents.h"
#include "base/utf8.h"
#include "host/files.h"
#include "host/process.h"

#include <unistd.h>

static struct programs programs_at(struct arena *arena, const char *hook) {
    return (struct programs){hook, path_join(arena, path_parent(arena, hook), "reflect-mcp")};
}

struct programs programs_running(struct arena *arena) {
    return programs_at(arena, own_program(arena));
}

/* Where npx, uvx, bunx, pnpm dlx, yarn dlx and pipx run unpack a package. */
static bool is_in_cache(struct arena *arena, const char *program) {
    static const char *const parts[] = {"/_npx/", "/archive-v0/", "/bunx-",
                                        "/dlx/",  "/dlx-",        "/pipx/.cache/"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(program, parts[i])) {
            return true;
        }
    }
    const char *caches[] = {xdg_folder(arena, "XDG_CACHE_HOME", ".cache"),
                            path_join(arena, home_folder(arena), "Library/Caches"),
                            environment_value("UV_CACHE_DIR")};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        if (caches[i] && path_is_below(program, path_real(arena, caches[i]))) {
            return true;
        }
    }
    return false;
}

static int copy_out(struct changes *changes, struct programs *programs, struct error *error) {
    static const char *const names[] = {"reflect", "reflect-mcp", "reflect-postgres"};
    struct arena *arena = changes->arena;
    const char *from = path_parent(arena, programs->hook);
    const char *to =
        path_join(arena, xdg_folder(arena, "XDG_DATA_HOME", ".local/share"), "reflect/bin");
    int code = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(names) && code == SQLITE_OK; i++) {
        const char *source = path_join(arena, from, names[i]);
        const char *copy = path_join(arena, to, names[i]);
        struct change *change = NULL;
        if (!copy) {
            return error_set(error, SQLITE_ERROR, "cannot find the home folder: set HOME");
        }
        code = path_exists(source) ? changes_open(changes, copy, NULL, &change, error) : SQLITE_OK;
        if (change && code == SQLITE_OK) {
            change->is_program = true;
            buffer_truncate(&change->after, 0);
            code = file_read(source, LARGEST_SETTINGS, &change->after, error);
        }
    }
    *programs = programs_at(arena, path_join(arena, to, "reflect"));
    return code;
}

/* The name alone is not enough: npm puts a launcher there, which is too slow for a hook. */
static bool is_on_path(struct arena *arena, const char *program) {
    const char *found = program_on_path(arena, path_name(program));
    return found && path_is_same_file(found, program);
}

int programs_to_register(struct changes *changes, bool may_use_path, struct programs *programs,
                         struct error *error) {
    struct arena *arena = changes->arena;
    *programs = programs_running(arena);
    if (!programs->server) {
        return error_set(error, SQLITE_ERROR, "cannot tell where this program is");
    }
    if (access(programs->server, X_OK) != 0) {
        return error_set(error, SQLITE_ERROR, "the server is missing: expected it at %s",
                         programs->server);
    }
    int code = SQLITE_OK;
    if (is_in_cache(arena, programs->hook)) {
        code = copy_out(changes, programs, error);
    } else if (may_use_path && is_on_path(arena, programs->hook) &&
               is_on_path(arena, programs->server)) {
        *programs = (struct programs){path_name(programs->hook), path_name(programs->server)};
    }
    struct span hook = span_of(programs->hook);
    if (code == SQLITE_OK && (!utf8_is_valid(hook) || span_has(hook, "\x7f"))) {
        return error_set(error, SQLITE_ERROR, "a settings file cannot spell the path %s",
                         hook.data);
    }
    return code;
}
