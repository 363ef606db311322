#include "session/session.h"

#include "base/utf8.h"

void session_config_changed(struct session *session) {
    classifier_free(session->classifier);
    session->classifier = NULL;
    embedder_close(session->embedder);
    session->embedder = NULL;
}

void session_release(void *pointer) {
    struct session *session = pointer;
    if (--session->references > 0) {
        return;
    }
    session_config_changed(session);
    redactor_free(session->redactor);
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
