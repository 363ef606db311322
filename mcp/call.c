#include "call.h"

#include "base/utf8.h"
#include "budget.h"
#include "host/lessons.h"
#include "host/sharing.h"

#include <stdio.h>

/* The default leaves room, within 8 KB, for the envelope around the text. */
enum { DEFAULT_BUDGET = 7700, BUDGET_PER_ITEM = 1500, LARGEST_BUDGET = 4 * 1024 * 1024 };

/* The lesson is gone either way, so a failure here is a warning. */
static void scrub(struct workspace *workspace, struct variables *variables) {
    struct error error;
    if (workspace_scrub(workspace, variables, &error) != SQLITE_OK) {
        error_set(&error, SQLITE_OK,
                  "the lesson is deleted, but its words may remain in the file until "
                  "forget_reflection is called again: %s",
                  error.message);
        variables_set_text(variables, "warning", span_of(error.message));
    }
}

static void share(struct workspace *workspace, bool is_lesson, struct variables *variables) {
    struct error error;
    if (!is_lesson) {
        sharing_after_vote(workspace);
    } else if (sharing_after_write(workspace, &error) != SQLITE_OK) {
        variables_set_text(variables, "warning", span_of(error.message));
    }
}

int call_run(struct workspace *workspace, const struct tool *tool, enum access access,
             struct variables *variables, struct error *error) {
    char script[64];
    (void)snprintf(script, sizeof script, "sql/tools/%s.sql", tool->name);
    bool stores_lesson = tool->access == ACCESS_CREATE;
    enum memory_kind kind = MEMORY_NONE;
    int code = lessons_find(workspace, variables, stores_lesson ? "supersedes" : "reflection_id",
                            true, &kind, error);
    if (code != SQLITE_OK) {
        return code;
    }
    variables_set_text(variables, "author",
                       span_of(stores_lesson ? sharing_author(workspace) : NULL));
    /* A first read finds nothing cached anyway, and fresh memory costs more than reading again. */
    workspace->saves_memory = access == ACCESS_READ && !workspace->file.db;
    struct span result = {0};
    code = workspace_script(workspace, access, script, variables, &result, error);
    variables_set_text(variables, "result", result);
    workspace->saves_memory = false;
    if (code == SQLITE_OK && tool->effect == EFFECT_DELETES) {
        scrub(workspace, variables);
    } else if (code == SQLITE_OK && tool->effect == EFFECT_ADDS) {
        share(workspace, stores_lesson, variables);
    }
    return code;
}

/* A caller who asks for more gets more. */
static size_t budget_of(const struct variables *variables) {
    int64_t asked = variables_int(variables, "limit", 0) * BUDGET_PER_ITEM;
    if (variables_int(variables, "full", false) || asked > LARGEST_BUDGET) {
        return LARGEST_BUDGET;
    }
    return asked > DEFAULT_BUDGET ? (size_t)asked : DEFAULT_BUDGET;
}

/* Text is cleaned on its way into a store, but a store may have come with a clone. */
static void make_printable(struct arena *arena, struct json *value) {
    if (value->type == JSON_STRING) {
        struct buffer printable = {0};
        utf8_add_printable(&printable, value->string);
        value->string = arena_take(arena, &printable);
    }
    for (struct json *child = value->first; child; child = child->next) {
        make_printable(arena, child);
    }
}

/* The script's result, with the warnings as a last member when there are any. */
static struct span result_with_warnings(const struct config *config, struct variables *variables) {
    struct span result = variables_text(variables, "result");
    struct span warning = variables_text(variables, "warning");
    if (!warning.data && !config->warning_count) {
        return result;
    }
    struct buffer json = {0};
    buffer_add(&json, span_head(result, result.size - 1));
    buffer_add_text(&json, ",\"warnings\":[");
    if (warning.data) {
        json_add_string(&json, warning);
    }
    for (size_t i = 0; i < config->warning_count; i++) {
        json_add_comma(&json);
        json_add_string(&json, span_of(config->warnings[i]));
    }
    buffer_add_text(&json, "]}");
    return arena_take(&variables->arena, &json);
}

/* Whether JSON text holds only printable ASCII, so that it needs no cleaning. */
static bool is_plain(struct span json) {
    for (size_t i = 0; i < json.size; i++) {
        bool is_escape = json.data[i] == '\\' && i + 1 < json.size;
        if ((unsigned char)json.data[i] > '~' || (is_escape && !strchr("\"\\nt", json.data[++i]))) {
            return false;
        }
    }
    return true;
}

static int add_result(struct buffer *out, struct span text, struct variables *variables,
                      struct error *error) {
    size_t budget = budget_of(variables);
    if (text.size && budget_allows(text, budget) && is_plain(text)) {
        buffer_add(out, text);
        return SQLITE_OK;
    }
    struct json *result = NULL;
    int code = json_parse(&variables->arena, text, &result, error);
    if (code != SQLITE_OK) {
        return code;
    }
    make_printable(&variables->arena, result);
    if (variables->arena.failed) {
        return error_no_memory(error);
    }
    budget_add_result(out, result, budget, (size_t)variables_int(variables, "omitted_errors", 0));
    return SQLITE_OK;
}

void call_reply(struct workspace *workspace, const struct tool *tool, const struct recipient *to,
                struct variables *variables, int code, struct error *error) {
    struct buffer json = {0};
    if (code == SQLITE_OK) {
        code = add_result(&json, result_with_warnings(&workspace->config, variables), variables,
                          error);
    }
    if (code != SQLITE_OK) {
        reply_tool_error(to, error->message);
        return;
    }
    reply_tool_result(to, &json);
    if (tool->afterwards && workspace->file.db) {
        workspace_script(workspace, ACCESS_TOUCH, tool->afterwards, variables, NULL, error);
    }
}
