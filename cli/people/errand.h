/* One command's visit to the store: options become variables, scripts run, and `result` is
 * printed. The first failure is remembered and later calls do nothing, so a command is a plain
 * list of steps that ends in errand_finish. */
#pragma once

#include "base/json.h"
#include "command.h"
#include "host/workspace.h"
#include "people/progress.h"
#include "people/screen.h"

#define JSON_OPTION                                                                                \
    { "json", NULL, "Print the result as JSON" }

#define OUTCOMES "success|failure|partial"

struct errand {
    const struct invocation *invocation;
    struct workspace workspace;
    struct variables variables;
    struct screen screen;
    struct progress progress;
    int code;
    struct error error;
};

/* Reads the config and prints its warnings. The struct must stay where it is. */
void errand_start(struct errand *errand, const struct invocation *invocation);
bool errand_is_sound(const struct errand *errand);
bool errand_wants_json(const struct errand *errand);

/* Fails with the exit status of a bad command line. */
PRINTF_LIKE(2, 3) void errand_misuse(struct errand *errand, const char *format, ...);

/* Each sets the variable of an option's name. Text must be one of the choices, when the option's
 * value is written as a|b|c. */
void errand_take_text(struct errand *errand, const char *option, const char *fallback);
void errand_take_count(struct errand *errand, const char *option, const char *variable);
void errand_take_flag(struct errand *errand, const char *option);
void errand_take_tags(struct errand *errand);

/* All operands, joined by spaces. */
struct span errand_operands(struct errand *errand);

/* NULL after a failure. */
struct store *errand_open(struct errand *errand, enum access access);
void errand_run(struct errand *errand, enum access access, const char *script);

/* Sets the variable to the id of the one lesson that `part` names. */
void errand_find_lesson(struct errand *errand, const char *part, const char *variable);

/* A variable's JSON as a tree, or NULL. */
const struct json *errand_json(struct errand *errand, const char *variable);

/* Prints `result`: as it is for --json, and otherwise through `describe`. */
void errand_print(struct errand *errand, void (*describe)(struct errand *, const struct json *));

/* Prints what the screen holds so far. */
void errand_flush(struct errand *errand);

/* A remark on stderr, which keeps it out of pipes. */
PRINTF_LIKE(2, 3) void errand_note(struct errand *errand, const char *format, ...);

/* Frees everything, reports a failure and returns the exit status. */
int errand_finish(struct errand *errand);
