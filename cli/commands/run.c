/* reflect run: runs a command, records it, and follows its errors with the lessons known for them.
 */
#include "base/shell.h"
#include "command.h"
#include "hook/record.h"
#include "hook/relay.h"
#include "host/files.h"

#include <errno.h>
#include <stdio.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, LOCK_PATIENCE_MS = 2000 };

static int record(struct workspace *workspace, const struct relay *relay, char *const *words,
                  struct buffer *notes, struct error *error) {
    struct arena arena = {0};
    struct buffer command = {0};
    struct buffer report = {0};
    for (; *words; words++) {
        shell_add_word(&command, span_of(*words));
    }
    struct ending ending = {.has_exit_code = true, .exit_code = relay->exit_code};
    struct classifier *classifier = NULL;
    int code = workspace_load(workspace, NULL, error);
    code = code == SQLITE_OK ? workspace_classifier(workspace, &classifier, error) : code;
    if (code == SQLITE_OK) {
        code = run_report_of(relay->reader, &ending, classifier, &report, error);
    }
    struct run_input input = {
        .command = arena_take(&arena, &command),
        .output = buffer_span(&relay->tail),
        .report = arena_take(&arena, &report),
        .directory = path_real(&arena, "."),
        .checkout = workspace->place.checkout,
        .ending = ending,
    };
    /* Nobody remembers what an earlier run showed, so each is a conversation of its own. */
    char conversation[UUID_TEXT_SIZE];
    uuid7_next(&(struct uuid7_clock){0}, conversation);
    struct caller caller = {.conversation = conversation};
    if (code == SQLITE_OK) {
        code = arena.failed ? error_no_memory(error)
                            : record_run(workspace, &input, caller, notes, error);
    }
    arena_free(&arena);
    return code;
}

static void follow_up(const struct relay *relay, char *const *words) {
    struct workspace workspace = {.patience_ms = LOCK_PATIENCE_MS};
    struct buffer notes = {0};
    struct error error;
    int code =
        relay->reader ? record(&workspace, relay, words, &notes, &error) : error_no_memory(&error);
    if (code != SQLITE_OK) {
        command_fail("this run was not recorded: %s", error.message);
    } else if (notes.size) {
        bool is_mid_line = relay->tail.size && !span_ends(buffer_span(&relay->tail), "\n");
        (void)fprintf(stderr, "%s%s\n", is_mid_line ? "\n" : "", buffer_text(&notes));
    }
    buffer_free(&notes);
    workspace_free(&workspace);
}

static int run(const struct invocation *invocation) {
    struct relay relay = {0};
    struct error error;
    if (log_reader_open("auto", NULL, &relay.reader, &error) != SQLITE_OK) {
        relay.reader = NULL;
    }
    int failure = relay_run(&relay, invocation->operands);
    if (failure) {
        command_fail("cannot run %s: %s", invocation->operands[0], strerror(failure));
        relay.exit_code = failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    } else if (!relay.was_interrupted) {
        follow_up(&relay, invocation->operands);
    }
    log_reader_close(relay.reader);
    buffer_free(&relay.tail);
    relay_repeat_signal(&relay);
    return relay.exit_code;
}

const struct command run_command = {
    .name = "run",
    .operands = "-- COMMAND...",
    .least_operands = 1,
    .most_operands = -1,
    .summary = "Run a command, and follow its errors with the lessons known for them",
    .details =
        "No shell is involved. Input, output, signals and the exit status pass through, and\n"
        "lessons follow on stderr. The run counts as one seen by the hook would.",
    .ends_options_at_operand = true,
    .run = run,
};
