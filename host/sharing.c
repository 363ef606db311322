#include "host/sharing.h"

#include "host/sharing/capture.h"
#include "host/sharing/peer.h"

/* It runs in another process, so that no agent waits for a network or for a big file. */
static void sync_in_background(const struct workspace *workspace, bool writes_file) {
    struct arena arena = {0};
    const char *words[] = {sibling_program(&arena, "reflect"), "sync",
                           writes_file ? NULL : "--keep-file", NULL};
    if (words[0]) {
        process_detach(&(struct process_plan){.words = words, .directory = workspace->place.start});
    }
    arena_free(&arena);
}

static bool is_slow_to_merge(const struct file_state *file) {
    return file->has_changed && file->size > PEER_BATCH_SIZE;
}

/* Fails with the file's fault, the first time that it is asked. */
static int tell_fault(struct peer *peer, struct error *error) {
    struct span fault = variables_text(&peer->variables, "fault");
    if (!fault.data || variables_int(&peer->variables, "is_told", false)) {
        return SQLITE_OK;
    }
    variables_set_int(&peer->variables, "is_told", true);
    (void)peer_save(peer, error); /* else it is told again */
    return error_set(error, SQLITE_ERROR, "%.200s, %.600s. Its other lines were merged.",
                     peer->workspace->config.share_file, fault.data);
}

/* A failure leaves the file to the next start. */
static void start(struct workspace *workspace, bool syncs_server, struct buffer *notice) {
    struct peer peer = {.workspace = workspace};
    struct file_state file;
    struct error error;
    int code = shared_file_look(&peer, &file, &error);
    if (code == SQLITE_OK && file.size >= 0 && !is_slow_to_merge(&file) &&
        shared_file_merge(&peer, &file, &error) == SQLITE_OK && notice) {
        if (tell_fault(&peer, &error) != SQLITE_OK) {
            buffer_add_text(notice, error.message);
        } else if (file.has_changed && shared_file_has_erased_text(&peer, &file)) {
            buffer_printf(notice, "%.200s has an erased lesson again. 'reflect sync' removes it.",
                          workspace->config.share_file);
        }
    }
    if (syncs_server || (code == SQLITE_OK && is_slow_to_merge(&file))) {
        sync_in_background(workspace, false);
    }
    variables_free(&peer.variables);
}

void sharing_start(struct workspace *workspace, struct buffer *notice) {
    start(workspace, false, notice);
}

void sharing_serve(struct workspace *workspace) {
    start(workspace, server_address(workspace), NULL);
}

static bool is_personal(const struct workspace *workspace) {
    return span_same(span_of(workspace->place.store), span_of(workspace->place.personal_store));
}

bool sharing_is_on(const struct workspace *workspace) {
    return !is_personal(workspace) && (workspace->config.share_file || server_address(workspace));
}

void sharing_after_vote(struct workspace *workspace) {
    if (server_address(workspace) && !is_personal(workspace)) {
        sync_in_background(workspace, false);
    }
}

int sharing_after_write(struct workspace *workspace, struct error *error) {
    if (!sharing_is_on(workspace)) {
        return SQLITE_OK;
    }
    struct peer peer = {.workspace = workspace};
    struct file_state file;
    int code = shared_file_look(&peer, &file, error);
    bool is_slow = code == SQLITE_OK && is_slow_to_merge(&file);
    if (code == SQLITE_OK && !is_slow) {
        code = shared_file_sync(&peer, true, error);
        code = code == SQLITE_OK ? tell_fault(&peer, error) : code;
    }
    if (is_slow || server_address(workspace)) {
        sync_in_background(workspace, is_slow);
    }
    variables_free(&peer.variables);
    return code;
}

static int scrub(struct workspace *workspace, struct error *error) {
    return workspace_check(workspace, store_scrub(&workspace->file, error), error);
}

int sharing_after_import(struct workspace *workspace, const struct json *counts,
                         struct error *error) {
    bool has_news = false;
    for (const struct json *count = counts ? counts->first : NULL; count; count = count->next) {
        has_news = has_news || (json_int(count, 0) && strcmp(count->key, "forgotten") != 0);
    }
    int code = json_int(json_member(counts, "erased"), 0) ? scrub(workspace, error) : SQLITE_OK;
    return code == SQLITE_OK && has_news ? sharing_after_write(workspace, error) : code;
}

static int state(struct workspace *workspace, const char *id, const char *kind,
                 struct error *error) {
    struct variables variables = {0};
    variables_set_text(&variables, "id", span_of(id));
    variables_set_text(&variables, "kind", span_of(kind));
    int code = workspace_script(workspace, ACCESS_CREATE, "sql/sharing/state.sql", &variables, NULL,
                                error);
    variables_free(&variables);
    return code;
}

int sharing_retire(struct workspace *workspace, const char *id, struct error *error) {
    return state(workspace, id, "retired", error);
}

/* A failure of one place does not spare the others. */
int sharing_erase(struct workspace *workspace, const char *id, struct error *error) {
    if (is_personal(workspace)) {
        return scrub(workspace, error);
    }
    int code = state(workspace, id, "erased", error);
    if (code != SQLITE_OK) {
        return code;
    }
    struct peer file = {.workspace = workspace};
    struct peer server = {.workspace = workspace};
    struct error cause;
    code = scrub(workspace, &cause);
    int next = shared_file_sync(&file, true, &cause);
    code = next == SQLITE_OK ? code : next;
    next = server_address(workspace) ? server_sync(&server, &cause) : SQLITE_OK;
    if (server.refuses_writes) {
        next = error_set(&cause, SQLITE_ERROR, "this role may not write to the server");
    }
    code = next == SQLITE_OK ? code : next;
    const char *fault = variables_text(&file.variables, "fault").data;
    if (code != SQLITE_OK) {
        error_set(error, code,
                  "it is deleted here, and the next 'reflect sync' will erase it elsewhere: %.800s",
                  cause.message);
    } else if (fault) {
        code = error_set(error, SQLITE_ERROR,
                         "it is erased, unless a damaged line holds it; mend %.200s, %.600s, and "
                         "run 'reflect sync'",
                         workspace->config.share_file, fault);
    }
    variables_free(&file.variables);
    variables_free(&server.variables);
    return code;
}

const char *sharing_author(struct workspace *workspace) {
    static const char *const words[] = {"git", "config", "--get", "user.name", NULL};
    if (!workspace->has_asked_for_author && workspace->config.records_author) {
        workspace->author = capture_git(&workspace->place.arena, workspace->place.checkout, words);
        workspace->has_asked_for_author = true;
    }
    return workspace->author;
}
