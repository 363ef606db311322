/* A running command: its options become variables, scripts run, and `result` is
 * printed. The first failure is remembered and later calls do nothing, so a command is a plain
 * list of steps that ends in command_finish. */
#pragma once

#include "base/json.h"
#include "command.h"
#include "console/progress.h"
#include "console/screen.h"
#include "host/lessons.h"

#define JSON_OPTION                                                                                \
    { "json", NULL, "Print the result as JSON" }

#define OUTCOMES "success|failure|partial"

struct command_context {
    const struct invocation *invocation;
    struct workspace workspace;
    struct variables variables;
    struct screen screen;
    struct progress progress;
    int code;
    struct error error;
};

/* Reads the config and prints its warnings. The struct must stay where it is. */
void command_start(struct command_context *command, const struct invocation *invocation);
bool command_is_ok(const struct command_context *command);
bool command_wants_json(const struct command_context *command);

/* Fails with the exit status of a bad command line. */
PRINTF_LIKE(2, 3)
void command_reject_usage(struct command_context *command, const char *format, ...);

/* Each sets the variable of an option's name, also when the option is absent. Text must be one of
 * the choices, when the option's value is written as a|b|c. */
void command_take_text(struct command_context *command, const char *option, const char *fallback);
void command_take_count(struct command_context *command, const char *option, const char *variable);
void command_take_flag(struct command_context *command, const char *option);
void command_take_tags(struct command_context *command);

/* All operands, joined by spaces. */
struct span command_operands(struct command_context *command);

/* NULL after a failure. */
struct store *command_open(struct command_context *command, enum access access);

/* Runs a script as one transaction. Its result is returned, and becomes the variable `result`. */
struct span command_run(struct command_context *command, enum access access, const char *script);

/* Calls `visit` for each row of a script that only reads. */
void command_visit(struct command_context *command, const char *script, row_visitor *visit,
                   void *context);

/* Runs `work` as one transaction. */
void command_transact(struct command_context *command, enum access access, store_work *work,
                      void *context);

/* Sets the variable to the id of the one lesson or remedy that `part` names; see lessons_find. */
enum memory_kind command_find(struct command_context *command, const char *part,
                              const char *variable);

/* A variable's JSON as a tree, or NULL. */
const struct json *command_json(struct command_context *command, const char *variable);

/* Prints `result`: as it is for --json, and otherwise through `describe`. */
void command_print(struct command_context *command,
                   void (*describe)(struct command_context *, const struct json *));

/* After a lesson was written: passes it on to the team. A failure is only a warning. */
void command_share(struct command_context *command);

/* Prints what the screen holds so far. */
void command_flush(struct command_context *command);

/* A remark on stderr, which keeps it out of pipes. */
PRINTF_LIKE(2, 3) void command_note(struct command_context *command, const char *format, ...);

/* Frees everything, reports a failure and returns the exit status. */
int command_finish(struct command_context *command);
