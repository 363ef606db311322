/* reflect model: gets the model that the semantic backend needs. */
#include "base/json.h"
#include "base/utf8.h"
#include "command.h"
#include "embed/embed.h"
#include "host/place.h"
#include "model/provide.h"

#include <stdio.h>

static const char *const provision_names[] = {
    [PROVISION_SOUND] = "sound",
    [PROVISION_DOWNLOADED] = "downloaded",
    [PROVISION_REPAIRED] = "repaired",
};

static int find_folder(struct buffer *folder, struct error *error) {
    struct config config = {0};
    struct place place = {0};
    int code = config_init(&config, error);
    if (code == SQLITE_OK) {
        code = place_find(&place, NULL, error);
    }
    if (code == SQLITE_OK) {
        code = place_configure(&place, &config, error);
    }
    if (code == SQLITE_OK) {
        code = embed_model_folder(config.model, folder, error);
    }
    place_free(&place);
    config_free(&config);
    return code;
}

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

static void add_text(struct buffer *out, const char *folder, const enum provision *done) {
    for (size_t i = 0; i < PUBLISHED_FILES; i++) {
        buffer_printf(out, "%s: %s\n", published_files[i].name, provision_names[done[i]]);
    }
    buffer_add_text(out, EMBED_MODEL_NAME " is ready in ");
    utf8_add_printable(out, span_of(folder));
}

static int run(const struct invocation *invocation) {
    struct error error;
    struct buffer folder = {0};
    struct buffer out = {0};
    enum provision done[PUBLISHED_FILES];
    int code = find_folder(&folder, &error);
    if (code == SQLITE_OK) {
        code = provide_model(buffer_text(&folder), done, &error);
    }
    if (code == SQLITE_OK) {
        bool wants_json = invocation_option(invocation, "json");
        (wants_json ? add_json : add_text)(&out, buffer_text(&folder), done);
        code = out.failed ? error_no_memory(&error) : SQLITE_OK;
    }
    if (code == SQLITE_OK) {
        puts(buffer_text(&out));
    }
    buffer_free(&out);
    buffer_free(&folder);
    return code == SQLITE_OK ? EXIT_OK : command_fail("%s", error.message);
}

const struct command model_command = {
    .name = "model",
    .summary = "Download the model for semantic recall, or check and repair it",
    .details = "Fetches " EMBED_MODEL_NAME " (91 MB) from huggingface.co, or from HF_ENDPOINT,\n"
               "with curl. Files that already have the right SHA-256 are left alone. The folder\n"
               "is REFLECT_MODEL, else `model` under [semantic] in your own reflect.toml, else\n"
               "$XDG_DATA_HOME/reflect/" EMBED_MODEL_NAME ".",
    .options = {{"json", NULL, "Print the result as JSON"}},
    .run = run,
};
