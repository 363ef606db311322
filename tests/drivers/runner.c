/* Runs commands at once in one poll loop, and prints each one's signal as a line of JSON. A "c" on
 * stdin cancels them, and an "f" frees them unfinished.
 *
 *   runner DIRECTORY CHECKOUT TIMEOUT_SECS COMMAND... */
#include "host/runner.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_RUNS = 16, FIRST_COMMAND = 4 };

struct run {
    struct log_reader *reader;
    struct runner *runner;
};

/* False when the runs were abandoned. */
static bool serve(struct run *runs, int count) {
    struct pollfd waits[MOST_RUNS + 1] = {{.fd = STDIN_FILENO, .events = POLLIN}};
    for (;;) {
        int wait = -1;
        for (int i = 0; i < count; i++) {
            bool is_over = runner_step(runs[i].runner);
            int due = runner_wait_milliseconds(runs[i].runner);
            wait = !is_over && (wait < 0 || due < wait) ? due : wait;
            waits[i + 1] = (struct pollfd){runner_descriptor(runs[i].runner), POLLIN, 0};
        }
        char order = 0;
        if (wait < 0) {
            return true;
        }
        if (poll(waits, count + 1, wait) > 0 && waits[0].revents && read(0, &order, 1) <= 0) {
            waits[0].fd = -1;
        }
        if (order == 'f') {
            return false;
        }
        for (int i = 0; i < count && order == 'c'; i++) {
            runner_cancel(runs[i].runner);
        }
    }
}

static void print_signal(const struct run *run, struct classifier *classifier) {
    struct report report;
    struct error error;
    struct buffer out = {0};
    if (log_reader_finish(run->reader, runner_ending(run->runner), classifier, &report, &error) ==
        SQLITE_OK) {
        report_add_signal(&out, &report);
    }
    puts(buffer_text(&out));
    buffer_free(&out);
}

int main(int word_count, char **words) {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGCHLD, SIG_IGN);
    struct run runs[MOST_RUNS] = {0};
    struct config config;
    struct error error;
    int count = word_count - FIRST_COMMAND;
    if (count < 1 || count > MOST_RUNS || config_init(&config, &error) != SQLITE_OK) {
        return 2;
    }
    for (int i = 0; i < count; i++) {
        if (log_reader_start(NULL, &(struct log_source){.evaluator = "job"}, &runs[i].reader,
                             &error) != SQLITE_OK) {
            return 1;
        }
        runs[i].runner = runner_start(&(struct runner_request){
            .command = words[FIRST_COMMAND + i],
            .directory = words[1],
            .checkout = words[2],
            .name = "job",
            .timeout_secs = (int)strtol(words[3], NULL, 10),
            .reader = runs[i].reader,
        });
    }
    struct classifier *classifier = classifier_new(&config);
    bool is_finished = serve(runs, count);
    for (int i = 0; i < count; i++) {
        if (is_finished) {
            print_signal(&runs[i], classifier);
        }
        runner_free(runs[i].runner);
        log_reader_close(runs[i].reader);
    }
    classifier_free(classifier);
    config_free(&config);
    return 0;
}
