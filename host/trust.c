#include "host/trust.h"

#include "host/files.h"

#include <errno.h>
#include <unistd.h>

enum { OWNER_ONLY = 0700, LONGEST_RECORD = 64 * 1024 };

/* A file that says something of one project and its store. Its text names them in full, since a
 * project could choose a path for the sake of its hash. */
struct record {
    const char *path;
    struct span text;
};

static struct record record_of(struct arena *arena, const struct place *place, const char *kind) {
    struct span text = span_of(arena_printf(arena, "%s\n%s\n", place->root, place->store));
    const char *name =
        arena_printf(arena, "reflect/%s/%016llx", kind, (unsigned long long)span_hash(text));
    const char *folder = xdg_folder(arena, "XDG_STATE_HOME", ".local/state");
    return (struct record){text.data ? path_join(arena, folder, name) : NULL, text};
}

static bool has_record(const struct place *place, const char *kind) {
    struct arena arena = {0};
    struct buffer text = {0};
    struct error ignored;
    struct record record = record_of(&arena, place, kind);
    bool is_there = record.path &&
                    file_read(record.path, LONGEST_RECORD, &text, &ignored) == SQLITE_OK &&
                    span_same(buffer_span(&text), record.text);
    buffer_free(&text);
    arena_free(&arena);
    return is_there;
}

static int set_record(const struct place *place, const char *kind, bool is_there,
                      struct error *error) {
    struct arena arena = {0};
    struct record record = record_of(&arena, place, kind);
    const char *folder = path_parent(&arena, record.path);
    int code = SQLITE_OK;
    if (!record.path || !folder) {
        code = error_set(error, SQLITE_CANTOPEN, "there is no home folder: set XDG_STATE_HOME");
    } else if (is_there) {
        code = folder_make(folder, OWNER_ONLY, error);
        code = code == SQLITE_OK ? file_replace(record.path, record.text, error) : code;
    } else if (unlink(record.path) != 0 && errno != ENOENT) {
        code = error_set(error, SQLITE_IOERR, "cannot remove %s: %s", record.path, strerror(errno));
    }
    arena_free(&arena);
    return code;
}

/* Only reads, and so does not migrate. */
static bool has_runs_of_project(const struct place *place) {
    struct store store = {0};
    struct variables variables = {0};
    struct span found = {0};
    struct error ignored;
    if (path_exists(place->store) && store_open(&store, place->store, &ignored) == SQLITE_OK) {
        variables_set_text(&variables, "project", span_of(place->root));
        script_result(&store, "sql/store/has_runs.sql", &variables, &found, &ignored);
    }
    store_abandon(&store);
    variables_free(&variables);
    return found.data != NULL;
}

const char *trust_concern(struct workspace *workspace) {
    if (workspace_store_is_tracked(workspace)) {
        return "is tracked by git";
    }
    return workspace->place.store_is_steered_outside
               ? "was placed outside the checkout by the project's files"
               : NULL;
}

bool trust_holds(struct workspace *workspace) {
    const struct place *place = &workspace->place;
    if (!trust_concern(workspace) || has_record(place, "trusted")) {
        return true;
    }
    return !workspace_store_is_tracked(workspace) && !has_record(place, "distrusted") &&
           has_runs_of_project(place);
}

int trust_set(const struct workspace *workspace, bool is_trusted, struct error *error) {
    int code = set_record(&workspace->place, "trusted", is_trusted, error);
    return code == SQLITE_OK ? set_record(&workspace->place, "distrusted", !is_trusted, error)
                             : code;
}

void trust_keep_refusal(struct workspace *workspace) {
    struct error ignored;
    if (workspace->place.store_is_steered_outside && !trust_holds(workspace)) {
        set_record(&workspace->place, "distrusted", true, &ignored);
    }
}

/* The notice leaves out the store's path, which is the project's own text. */
bool trust_allows_hook(struct workspace *workspace, struct buffer *notice) {
    struct error ignored;
    if (trust_holds(workspace)) {
        if (workspace->place.store_is_steered_outside &&
            !has_record(&workspace->place, "trusted")) {
            trust_set(workspace, true, &ignored); /* so that its runs are not searched again */
        }
        return true;
    }
    if (notice && !has_record(&workspace->place, "told") &&
        set_record(&workspace->place, "told", true, &ignored) == SQLITE_OK) {
        buffer_printf(notice,
                      "This project's store %s, so the hook neither reads nor writes it. The user "
                      "can allow that with `reflect trust`; it is their decision.",
                      trust_concern(workspace));
    }
    return false;
}
