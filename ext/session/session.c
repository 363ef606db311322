#include "session/session.h"

#include "recall/personal.h"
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
    stemmer_free(session->stemmer);
    sketches_free(session->sketches);
    personal_free(session->personal);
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
