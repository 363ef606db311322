/* reflect model: gets the model that the semantic backend needs. */
#include "base/model.h"
#include "console/phrases.h"
#include "model/enable.h"
#include "model/provide.h"

static const char *const provision_names[] = {
    [PROVISION_SOUND] = "sound",
    [PROVISION_DOWNLOADED] = "downloaded",
    [PROVISION_REPAIRED] = "repaired",
};

static void add_json(struct buffer *out, const char *folder, const enum provision *done) {
    buffer_add_char(out, '{');
    json_add_member(out, "model", EMBED_MODEL_NAME);
    json_add_member(out, "folder", folder);
    json_add_key(out, "files");
    buffer_add_char(out, '[');
    for (size_t i = 0; i < PUBLISHED_FILES; i++) {
        json_add_comma(out);
        buffer_add_char(out, '{');
        json_add_member(out, "name", published_files[i].name);
        json_add_member(out, "status", provision_names[done[i]]);
        json_add_member(out, "sha256", published_files[i].sha256);
        buffer_printf(out, ",\"bytes\":%zu}", published_files[i].size);
    }
    buffer_add_text(out, "]}");
}

static void describe(struct command_context *command, const struct json *model) {
    struct screen *screen = &command->screen;
    for (const struct json *file = json_items(json_member(model, "files")); file;
         file = file->next) {
        screen_say(screen, STYLE_PLAIN, "%s: %s", text_of(file, "name").data,
                   text_of(file, "status").data);
    }
    screen_say(screen, STYLE_PLAIN, EMBED_MODEL_NAME " is ready in %s",
               text_of(model, "folder").data);
}

/* Also embeds this project's lessons. Elsewhere the server does that when it is idle. */
static void enable(struct command_context *command) {
    struct workspace *workspace = &command->workspace;
    const char *path = NULL;
    command->code = enable_semantic_backend(&workspace->place, &path, &command->error);
    if (command_is_ok(command)) {
        command_note(command, "semantic recall is on, in %s", path);
        command->code = workspace_load(workspace, NULL, &command->error);
    }
    if (command_is_ok(command) && !workspace->config.is_semantic) {
        command_note(command, "%s turns it off for this project", workspace->place.project_config);
    }
    progress_start(&command->progress, "Embedding lessons");
    while (command_is_ok(command) && workspace_backfill(workspace)) {
        progress_tick(&command->progress);
    }
}

static int run(const struct invocation *invocation) {
    struct command_context command;
    struct arena *arena = &command.variables.arena;
    enum provision done[PUBLISHED_FILES] = {0};
    command_start(&command, invocation);
    const char *folder = command_run(&command, ACCESS_NONE, "sql/commands/model_folder.sql").data;
    if (command_is_ok(&command)) {
        command.code = provide_model(arena, folder, done, &command.error);
    }
    if (command_is_ok(&command)) {
        struct buffer json = {0};
        add_json(&json, folder, done);
        variables_set_text(&command.variables, "result", arena_take(arena, &json));
    }
    if (command_is_ok(&command) && invocation_option(invocation, "enable")) {
        enable(&command);
    }
    command_print(&command, describe);
    return command_finish(&command);
}

const struct command model_command = {
    .name = "model",
    .summary = "Download the model for semantic recall, or check and repair it",
    .details = "Fetches " EMBED_MODEL_NAME " (91 MB) from huggingface.co, or from HF_ENDPOINT,\n"
               "with curl. Files that already have the right SHA-256 are left alone. The folder\n"
               "is REFLECT_MODEL, else `model` under [semantic] in your own reflect.toml, else\n"
               "$XDG_DATA_HOME/reflect/" EMBED_MODEL_NAME ".",
    .options = {{"enable", NULL, "Also turn semantic recall on, in your own reflect.toml"},
                JSON_OPTION},
    .run = run,
};
