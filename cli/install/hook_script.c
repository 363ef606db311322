/* OpenCode's hooks are a script, which is ours alone and differs only in the program's path. */
#include "agents/payload.h"
#include "base/embedded.h"
#include "install/entries.h"

#define PROGRAM_IS "\nconst reflectProgram = "

static void add_script(struct buffer *out, const char *program) {
    struct span script = span_of(embedded_text("cli/install/opencode_plugin.js"));
    struct span old = text_between(script, PROGRAM_IS, ";\n");
    buffer_add(out, span_head(script, (size_t)(old.data - script.data)));
    json_add_string(out, span_of(program));
    buffer_add_text(out, old.data + old.size);
}

int visit_script(struct visit *visit, struct error *error) {
    struct span text = buffer_span(visit->text);
    struct span line = text_between(text, PROGRAM_IS, "\n");
    struct json *program = NULL;
    line = span_trim(line);
    json_parse(visit->arena, span_head(line, line.size - span_ends(line, ";")), &program, error);
    visit->found_program = json_text(program);
    if (visit->action == ACTION_INSTALL && text.size && !visit->found_program) {
        return error_set(error, SQLITE_ERROR, "%s is not reflect's: rename or remove that file",
                         visit->path);
    }
    if (visit->action == ACTION_LOOK) {
        struct buffer current = {0};
        add_script(&current, visit->found_program);
        visit->is_incomplete = !span_same(arena_take(visit->arena, &current), text);
    } else if (visit->found_program) {
        buffer_truncate(visit->text, 0);
    }
    if (visit->action == ACTION_INSTALL) {
        add_script(visit->text, visit->program);
    }
    return visit->text->failed || visit->arena->failed ? error_no_memory(error) : SQLITE_OK;
}
