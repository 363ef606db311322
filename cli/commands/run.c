/* reflect run: runs a command, records it, and follows its errors with what is known of them. */
#include "base/shell.h"
#include "command.h"
#include "hook/record.h"
#include "hook/relay.h"
#include "host/sharing.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, LOCK_PATIENCE_MS = 2000 };

struct watched_run {
    struct workspace workspace;
    struct classifier *classifier;
    struct buffer command;
    struct relay relay;
    int code; /* of our own work, which never stops the command */
    struct error error;
};

static void start_reading(struct watched_run *run) {
    struct log_source source = {.command = buffer_span(&run->command)};
    run->code = workspace_load(&run->workspace, NULL, &run->error);
    if (run->code == SQLITE_OK) {
        run->code = workspace_classifier(&run->workspace, &run->classifier, &run->error);
    }
    if (run->code == SQLITE_OK) {
        run->code = log_reader_start(run->classifier, &source, &run->relay.reader, &run->error);
    }
}

static int record(struct watched_run *run, struct buffer *notes) {
    struct ending ending = {.has_exit_code = true, .exit_code = run->relay.exit_code};
    struct report report;
    int code = log_reader_finish(run->relay.reader, &ending, run->classifier, &report, &run->error);
    if (code != SQLITE_OK) {
        return code;
    }
    sharing_start(&run->workspace, NULL);
    struct buffer json = {0};
    report_add_json(&json, &report);
    /* One day's runs are a conversation, in which a pass can follow a failure. */
    char conversation[sizeof "reflect run 2026-03-14"] = "";
    time_t now = time(NULL);
    (void)strftime(conversation, sizeof conversation, "reflect run %F",
                   gmtime_r(&now, &(struct tm){0}));
    struct finished_command finished = {
        .command = buffer_span(&run->command),
        .output = buffer_span(&run->relay.tail),
        .report = buffer_span(&json),
        .directory = ".",
        .ending = ending,
        .is_for_person = true,
        .conversation = conversation,
    };
    code = json.failed || run->command.failed
               ? error_no_memory(&run->error)
               : record_command(&run->workspace, &finished, notes, &run->error);
    buffer_free(&json);
    return code;
}

static void follow_up(struct watched_run *run) {
    struct buffer notes = {0};
    int code = run->code == SQLITE_OK ? record(run, &notes) : run->code;
    if (notes.size) {
        struct span tail = buffer_span(&run->relay.tail);
        bool is_mid_line = tail.size && !span_ends(tail, "\n");
        (void)fprintf(stderr, "%s%s\n", is_mid_line ? "\n" : "", buffer_text(&notes));
    }
    if (code != SQLITE_OK) {
        command_fail("this run was not recorded%s: %s", (code & 0xff) == SQLITE_BUSY ? " yet" : "",
                     run->error.message);
    }
    buffer_free(&notes);
}

static int run(const struct invocation *invocation) {
    struct watched_run run = {.workspace = {.patience_ms = LOCK_PATIENCE_MS}};
    struct relay *relay = &run.relay;
    for (char *const *word = invocation->operands; *word; word++) {
        shell_add_word(&run.command, span_of(*word));
    }
    start_reading(&run);
    int failure = relay_run(relay, invocation->operands);
    if (failure) {
        command_fail("cannot run %s: %s", invocation->operands[0], strerror(failure));
        relay->exit_code = failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    } else if (!relay->was_interrupted) {
        follow_up(&run);
    }
    log_reader_close(relay->reader);
    buffer_free(&relay->tail);
    buffer_free(&run.command);
    workspace_free(&run.workspace);
    relay_repeat_signal(relay);
    return relay->exit_code;
}

const struct command run_command = {
    .name = "run",
    .operands = "-- COMMAND...",
    .least_operands = 1,
    .most_operands = -1,
    .summary = "Run a command, and follow its errors with their lessons and remedies",
    .details =
        "No shell is involved. Input, output, signals and the exit status pass through, and\n"
        "lessons follow on stderr. The run counts as one seen by the hook would.",
    .ends_options_at_operand = true,
    .run = run,
};
