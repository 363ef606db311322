/* Any bytes as the lines of one MCP session. Whatever comes back must be lines of JSON.
 *
 * The project, home and store are in a temporary folder. The server is told that it has all the
 * evaluations that it may run, so it starts no command. */
#include "base/utf8.h"
#include "host/files.h"
#include "protocol.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/tmp/reflect-fuzz-XXXXXX";
static char store[64];
static char replies[64];

static void clean_up(void) {
    unlink(store);
    unlink(replies);
    rmdir(folder);
}

static void set_up(void) {
    if (!mkdtemp(folder)) {
        abort();
    }
    sqlite3_snprintf(sizeof store, store, "%s/store.db", folder);
    sqlite3_snprintf(sizeof replies, replies, "%s/replies", folder);
    int file = open(replies, O_WRONLY | O_CREAT | O_APPEND, 0600);
    bool failed = file < 0 || dup2(file, STDOUT_FILENO) < 0 || close(file) || atexit(clean_up) ||
                  setenv("HOME", folder, 1) || setenv("CLAUDE_PROJECT_DIR", folder, 1) ||
                  setenv("REFLECT_DB", store, 1) || unsetenv("REFLECT_CONFIG") ||
                  unsetenv("XDG_CONFIG_HOME") || unsetenv("XDG_DATA_HOME");
    if (failed) {
        abort();
    }
}

static void check_replies(void) {
    struct buffer text = {0};
    struct arena arena = {0};
    struct error error;
    bool is_valid = file_read(replies, (size_t)8 * MAX_MESSAGE_BYTES, &text, &error) == SQLITE_OK &&
                    utf8_is_valid(buffer_span(&text));
    for (struct span rest = buffer_span(&text); rest.size && is_valid;) {
        struct json *reply = NULL;
        is_valid = json_parse(&arena, span_take_until(&rest, '\n'), &reply, &error) == SQLITE_OK;
    }
    if (!is_valid || ftruncate(STDOUT_FILENO, 0) != 0) {
        abort();
    }
    arena_free(&arena);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!*store) {
        set_up();
    }
    struct server server = {.running_count = MAX_RUNNING};
    for (struct span rest = {(const char *)data, size}; rest.size;) {
        server_handle_line(&server, span_take_until(&rest, '\n'));
    }
    workspace_free(&server.workspace);
    buffer_free(&server.project.folder);
    unlink(store);
    check_replies();
    return 0;
}
