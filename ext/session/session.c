#include "session/session.h"

#include "base/json.h"
#include "base/utf8.h"
#include "recall/sketches.h"

void session_close_embedder(struct session *session) {
    embedder_close(session->embedder);
    session->embedder = NULL;
}

void session_config_changed(struct session *session) {
    classifier_free(session->classifier);
    session->classifier = NULL;
    session_close_embedder(session);
}

void session_release(void *pointer) {
    struct session *session = pointer;
    if (--session->references > 0) {
        return;
    }
    session_config_changed(session);
    redactor_free(session->redactor);
    stemmer_free(session->stemmer);
    sketches_free(session->sketches);
    config_free(&session->config);
    sqlite3_free(session->project);
    sqlite3_free(session->checkout);
    sqlite3_free(session);
}

static bool replace_text(char **field, const char *text) {
    char *copy = text ? sqlite3_mprintf("%s", text) : NULL;
    if (text && !copy) {
        return false;
    }
    sqlite3_free(*field);
    *field = copy;
    return true;
}

int session_set_project(struct session *session, const char *project, const char *checkout,
                        struct error *error) {
    bool is_set =
        replace_text(&session->project, project) && replace_text(&session->checkout, checkout);
    return is_set ? SQLITE_OK : error_no_memory(error);
}

int session_classifier(struct session *session, struct classifier **classifier,
                       struct error *error) {
    if (!session->classifier) {
        session->classifier = classifier_new(&session->config);
    }
    *classifier = session->classifier;
    return *classifier ? SQLITE_OK : error_no_memory(error);
}

int session_embedder(struct session *session, struct embedder **embedder, struct error *error) {
    int code = SQLITE_OK;
    if (!session->embedder) {
        struct buffer folder = {0};
        code = embed_model_folder(session->config.model, &folder, error);
        if (code == SQLITE_OK) {
            code = embedder_open(buffer_text(&folder), &session->embedder, error);
        }
        buffer_free(&folder);
    }
    *embedder = session->embedder;
    return code;
}

int session_start_search(struct session *session, struct error *error) {
    if (session->stemmer) {
        return SQLITE_OK;
    }
    fts5_api *api = NULL;
    int code = fts5_interface(session->db, &api, error);
    if (code == SQLITE_OK) {
        code = shortlist_register(api, error);
    }
    return code == SQLITE_OK ? stemmer_new(api, &session->stemmer, error) : code;
}

int session_redact(struct session *session, struct span text, struct buffer *out,
                   struct error *error) {
    if (!session->redactor) {
        session->redactor = redactor_new();
    }
    return session->redactor ? redact(session->redactor, text, out, error) : error_no_memory(error);
}

int session_sanitize(struct session *session, struct span text, struct buffer *out,
                     struct error *error) {
    /* Escapes go first, since one inside a secret would hide it. */
    struct buffer printable = {0};
    utf8_add_printable(&printable, text);
    int code = printable.failed ? error_no_memory(error)
                                : session_redact(session, buffer_span(&printable), out, error);
    buffer_free(&printable);
    return code;
}

static int sanitize_strings(struct session *session, struct arena *arena, struct json *value,
                            struct error *error) {
    int code = SQLITE_OK;
    if (value->type == JSON_STRING) {
        struct buffer clean = {0};
        code = session_sanitize(session, value->string, &clean, error);
        value->string = arena_take(arena, &clean);
    }
    for (struct json *child = value->first; child && code == SQLITE_OK; child = child->next) {
        code = sanitize_strings(session, arena, child, error);
    }
    return arena->failed ? error_no_memory(error) : code;
}

int session_sanitize_json(struct session *session, struct span json, struct buffer *out,
                          struct error *error) {
    struct arena arena = {0};
    struct json *root = NULL;
    int code = json_parse(&arena, json, &root, error);
    if (code == SQLITE_OK) {
        code = sanitize_strings(session, &arena, root, error);
        json_add_value(out, root);
    } else if (code != SQLITE_NOMEM) {
        code = session_sanitize(session, json, out, error);
    }
    arena_free(&arena);
    return code;
}
