#include "project.h"

#include "host/files.h"
#include "host/sharing.h"
#include "host/trust.h"
#include "reply.h"

#define ROOTS_ID "\"roots\""

void project_name(struct project *project, const char *folder) {
    buffer_add_text(&project->folder, strstr(folder, "${") ? "" : folder);
}

void project_hear_capabilities(struct project *project, const struct json *capabilities) {
    struct arena arena = {0};
    bool is_lost = path_is_same_file(".", home_folder(&arena)) || path_is_same_file(".", "/");
    project->asks_for_roots = is_lost && !project->folder.size &&
                              !environment_value("CLAUDE_PROJECT_DIR") &&
                              json_has_type(json_member(capabilities, "roots"), JSON_OBJECT);
    arena_free(&arena);
}

void project_ask(const struct project *project) {
    if (project->asks_for_roots) {
        ask_client(ROOTS_ID, "roots/list");
    }
}

static void add_unescaped(struct buffer *out, struct span text) {
    for (size_t i = 0; i < text.size; i++) {
        int high =
            text.data[i] == '%' && i + 2 < text.size ? ascii_hex_value(text.data[i + 1]) : -1;
        int low = high < 0 ? -1 : ascii_hex_value(text.data[i + 2]);
        buffer_add_char(out, (char)(low < 0 ? text.data[i] : high * 16 + low));
        i += low < 0 ? 0 : 2;
    }
}

bool project_hear_roots(struct project *project, const struct json *response) {
    const struct json *id = json_member(response, "id");
    const struct json *first = json_items(json_member(json_member(response, "result"), "roots"));
    struct span uri = span_of(json_text(json_member(first, "uri")));
    if (!project->asks_for_roots || !id || !span_is(id->source, ROOTS_ID) ||
        !span_take(&uri, "file://")) {
        return false;
    }
    span_take(&uri, "localhost");
    buffer_truncate(&project->folder, 0);
    add_unescaped(&project->folder, uri);
    return true;
}

int project_load(const struct project *project, struct workspace *workspace, struct error *error) {
    return project->folder.failed ? error_no_memory(error)
                                  : workspace_load(workspace, project->folder.data, error);
}

void project_start(const struct project *project, struct workspace *workspace) {
    struct error ignored; /* the first call reports it */
    if (project_load(project, workspace, &ignored) == SQLITE_OK && trust_holds(workspace)) {
        sharing_serve(workspace);
        workspace_close_if_tracked(workspace);
    }
}
