/* Where the model is kept. */
#include "embed/embed.h"

#include <stdlib.h>

/* NULL when unset or empty. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Appends the path with a leading ~ expanded. */
static int add_path(struct buffer *folder, const char *path, struct error *error) {
    if (path[0] == '~' && (path[1] == '/' || path[1] == '\0')) {
        const char *home = variable("HOME");
        if (!home) {
            return error_set(error, SQLITE_ERROR,
                             "the model's folder is unknown: set HOME or REFLECT_MODEL");
        }
        buffer_add_text(folder, home);
        path++;
    }
    buffer_add_text(folder, path);
    return folder->failed ? error_no_memory(error) : SQLITE_OK;
}

int embed_model_folder(const char *configured, struct buffer *folder, struct error *error) {
    const char *chosen = variable("REFLECT_MODEL");
    if (chosen || (configured && *configured)) {
        return add_path(folder, chosen ? chosen : configured, error);
    }
    /* The XDG specification says to ignore a relative path. */
    const char *data = variable("XDG_DATA_HOME");
    int code = add_path(folder, data && data[0] == '/' ? data : "~/.local/share", error);
    return code == SQLITE_OK ? add_path(folder, "/reflect/" EMBED_MODEL_NAME, error) : code;
}
