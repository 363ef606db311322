/* Chooses the config files and the store. A cloned project decides what its reflect.toml says and
 * where its links lead, so whatever it can steer is held inside it or reflect's data folder. */
#include "host/place.h"

#include "host/files.h"

#include <fcntl.h>
#include <unistd.h>

enum { LONGEST_CONFIG = 1024 * 1024 };

/* Who chose the store's path. */
enum chooser { CHOSEN_BY_DEFAULT, CHOSEN_BY_PROJECT, CHOSEN_BY_USER, CHOSEN_BY_ENVIRONMENT };

/* NULL when it needs a home folder and there is none. */
static const char *expand_home(struct arena *arena, const char *path) {
    struct span rest = span_of(path);
    if (!span_take(&rest, "~/") && !span_is(rest, "~")) {
        return path;
    }
    while (span_take(&rest, "/")) {
    }
    return path_join(arena, home_folder(arena), span_is(span_of(path), "~") ? "" : rest.data);
}

/* Sets `*used` when the file exists, good or not. */
static int apply_file(struct config *config, const char *path, enum config_source source,
                      const char **used, struct error *error) {
    struct buffer text = {0};
    int code = path ? file_read(path, LONGEST_CONFIG, &text, error) : SQLITE_NOTFOUND;
    *used = code == SQLITE_NOTFOUND ? NULL : path;
    if (code == SQLITE_OK) {
        code = config_apply(config, buffer_span(&text), path, source, error);
    }
    buffer_free(&text);
    return code == SQLITE_NOTFOUND ? SQLITE_OK : code;
}

static int apply_user_file(struct place *place, struct config *config, struct error *error) {
    struct arena *arena = &place->arena;
    const char *folder = xdg_folder(arena, "XDG_CONFIG_HOME", ".config");
    const char *path = path_join(arena, folder, "reflect/reflect.toml");
    if (environment_value("XDG_CONFIG_HOME") && !path_exists(path)) {
        path = path_join(arena, home_folder(arena), ".config/reflect/reflect.toml");
    }
    /* A home that we may not enter, as after su, holds no file of ours. */
    if (!path_exists(path)) {
        return SQLITE_OK;
    }
    return apply_file(config, path, CONFIG_FROM_USER, &place->user_config, error);
}

void place_warn(struct config *config, const char *warning) {
    size_t size = config->warning_count * sizeof(char *);
    const char **warnings = (const char **)arena_alloc(&config->arena, size + sizeof(char *));
    if (warnings && warning) {
        for (size_t i = 0; i < config->warning_count; i++) {
            warnings[i] = config->warnings[i];
        }
        warnings[config->warning_count++] = warning;
        config->warnings = warnings;
    }
}

const char *place_unread_config(const struct place *place, struct arena *arena,
                                const char *folder) {
    const char *path = path_join(arena, folder, "reflect.toml");
    if (!path_is_below(folder, place->checkout) || !path_exists(path) ||
        path_is_same_file(path, place->user_config) ||
        path_is_same_file(path, place->project_config)) {
        return NULL;
    }
    return arena_printf(arena,
                        "%s is ignored: only the one in %s is read. Move its settings there; an "
                        "evaluator takes cwd",
                        path, place->checkout);
}

static void warn_of_unread_files(struct place *place, struct config *config) {
    for (const char *folder = place->start; path_is_below(folder, place->checkout);
         folder = path_parent(&place->arena, folder)) {
        const char *warning = place_unread_config(place, &config->arena, folder);
        if (warning) {
            place_warn(config, warning);
        }
    }
}

static int apply_files(struct place *place, struct config *config, struct error *error) {
    struct arena *arena = &place->arena;
    const char *named = environment_value("REFLECT_CONFIG");
    if (named) {
        const char *path = path_join(arena, place->start, expand_home(arena, named));
        int code = apply_file(config, path, CONFIG_FROM_USER, &place->user_config, error);
        if (code == SQLITE_OK && !place->user_config) {
            return error_set(error, SQLITE_CANTOPEN,
                             "REFLECT_CONFIG names %s, which does not exist", path ? path : named);
        }
        return code;
    }
    int code = apply_user_file(place, config, error);
    const char *path = path_join(arena, place->checkout, "reflect.toml");
    warn_of_unread_files(place, config);
    if (code != SQLITE_OK || span_same(span_of(path), span_of(place->user_config))) {
        return code;
    }
    return apply_file(config, path, CONFIG_FROM_PROJECT, &place->project_config, error);
}

static const char *data_folder(struct arena *arena) {
    return path_join(arena, xdg_folder(arena, "XDG_DATA_HOME", ".local/share"), "reflect");
}

/* The root of the file system and the home folder hold everything, so they are no project. */
static bool is_project(struct arena *arena, const char *folder) {
    return !path_is_same_file(home_folder(arena), folder) && strcmp(folder, "/") != 0;
}

static bool is_in_project(struct place *place, const char *path) {
    const char *root =
        place->root_is_bare ? path_join(&place->arena, place->root, ".reflect") : place->root;
    return path_is_in_worktree(path, root) || path_is_in_worktree(path, place->checkout);
}

static bool may_be_steered_to(struct place *place, const char *path) {
    struct arena *arena = &place->arena;
    return (is_in_project(place, path) && is_project(arena, place->root)) ||
           path_is_below(path, path_resolve(arena, "/", data_folder(arena)).path);
}

/* What a relative path starts from, or NULL when the store belongs in the data folder. */
static const char *base_folder(struct place *place, const char *path, enum chooser chooser) {
    struct arena *arena = &place->arena;
    if (path_exists(path_join(arena, place->start, path))) {
        return place->start;
    }
    if (chooser == CHOSEN_BY_ENVIRONMENT) {
        return place->root;
    }
    bool is_usable =
        is_project(arena, place->root) &&
        (access(place->root, W_OK) == 0 || path_exists(path_join(arena, place->root, path)));
    return is_usable ? place->root : NULL;
}

/* SQLite deletes the file that the end of a left-over journal names as its super-journal. Only a
 * commit to several databases writes one, which reflect never makes. */
static int check_journal(const char *store, struct error *error) {
    static const char magic[] = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
    char *journal = sqlite3_mprintf("%s-journal", store);
    if (!journal) {
        return error_no_memory(error);
    }
    int code = SQLITE_OK;
    int descriptor = open(journal, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor >= 0) {
        char end[sizeof magic] = "";
        off_t size = sizeof magic - 1;
        if (lseek(descriptor, -size, SEEK_END) >= 0 &&
            read(descriptor, end, (size_t)size) == size && strcmp(end, magic) == 0) {
            code = error_set(error, SQLITE_PERM,
                             "%s names another file and was not written by reflect: remove it",
                             journal);
        }
        close(descriptor);
    }
    sqlite3_free(journal);
    return code;
}

static int refuse_store(const struct place *place, const struct config *config, const char *path,
                        enum chooser chooser, struct error *error) {
    if (chooser == CHOSEN_BY_PROJECT) {
        return error_set(error, SQLITE_PERM,
                         "%s:%d: storage.path must stay inside the project (not in .git) or under "
                         "$XDG_DATA_HOME/reflect/. Set any other place with REFLECT_DB or in "
                         "~/.config/reflect/reflect.toml",
                         place->project_config, config->storage_path_line);
    }
    return error_set(error, SQLITE_PERM,
                     "a symbolic link leads the store %s outside the project %s. Remove the link, "
                     "or name its target with REFLECT_DB",
                     path, place->root);
}

static enum chooser find_chooser(const struct config *config, const char **path) {
    *path = environment_value("REFLECT_DB");
    if (*path) {
        return CHOSEN_BY_ENVIRONMENT;
    }
    /* A file that spells out the default has chosen nothing. */
    *path = config->storage_path ? config->storage_path : DEFAULT_STORE;
    if (strcmp(*path, DEFAULT_STORE) == 0) {
        return CHOSEN_BY_DEFAULT;
    }
    return config->storage_path_source == CONFIG_FROM_PROJECT ? CHOSEN_BY_PROJECT : CHOSEN_BY_USER;
}

static int choose_store(struct place *place, const struct config *config, struct error *error) {
    struct arena *arena = &place->arena;
    const char *path = NULL;
    enum chooser chooser = find_chooser(config, &path);
    path = expand_home(arena, path);
    const char *base = path && path[0] != '/' ? base_folder(place, path, chooser) : "/";
    if (!base) {
        path = path_join(arena, data_folder(arena), "reflect.db");
        chooser = CHOSEN_BY_USER;
    }
    if (!path) {
        return error_set(error, SQLITE_CANTOPEN,
                         "there is no home folder to keep the store in: set REFLECT_DB");
    }
    struct resolved_path store = path_resolve(arena, base, path);
    bool is_steered = chooser == CHOSEN_BY_PROJECT || (store.has_link && path[0] != '/');
    if (is_steered && !may_be_steered_to(place, store.path)) {
        return refuse_store(place, config, path, chooser, error);
    }
    const char *chosen = store.path ? store.path : path_join(arena, base, path);
    bool is_inside = base && is_in_project(place, store.path);
    int code = is_inside ? check_journal(chosen, error) : SQLITE_OK;
    if (code == SQLITE_OK) {
        place->store = chosen;
        place->store_is_in_project = is_inside && is_project(arena, place->root);
        place->store_is_steered_outside = is_steered && !is_inside;
    }
    return code;
}

int place_configure(struct place *place, struct config *config, struct error *error) {
    place->user_config = place->project_config = place->store = NULL;
    place->store_is_in_project = place->store_is_steered_outside = false;
    place->personal_store = path_join(&place->arena, data_folder(&place->arena), "personal.db");
    int code = apply_files(place, config, error);
    if (code == SQLITE_OK) {
        code = choose_store(place, config, error);
    }
    return place->arena.failed ? error_no_memory(error) : code;
}
