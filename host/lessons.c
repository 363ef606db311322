#include "host/lessons.h"

int lessons_find(struct workspace *workspace, struct variables *variables, const char *variable,
                 bool is_strict, enum memory_kind *kind, struct error *error) {
    static const char *const names[] = {
        [MEMORY_LESSON] = "lesson ", [MEMORY_PERSONAL] = "personal ", [MEMORY_REMEDY] = "remedy "};
    *kind = MEMORY_NONE;
    struct span part = variables_text(variables, variable);
    if (!part.size) {
        return SQLITE_OK;
    }
    variables_set_text(variables, "part", span_trim(part));
    variables_set_int(variables, "is_strict", is_strict);
    struct span found = {0};
    int code = workspace_script(workspace, ACCESS_READ, "sql/commands/find_lesson.sql", variables,
                                &found, error);
    for (size_t i = MEMORY_LESSON; i < COUNT_OF(names) && !*kind; i++) {
        if (span_take(&found, names[i])) {
            *kind = (enum memory_kind)i;
            variables_set_text(variables, variable, found);
        }
    }
    return code == SQLITE_OK && *kind == MEMORY_PERSONAL
               ? workspace_choose_personal(workspace, error)
               : code;
}
