/* How the commands write the parts of a result. Made text lives as long as the command. */
#pragma once

#include "console/context.h"

enum { FIELD_MARGIN = 10 };

/* Empty, never absent, unless the member is a string. */
struct span text_of(const struct json *object, const char *key);
int count_of(const struct json *object, const char *key);
double number_of(const struct json *object, const char *key);

/* The date of a stored time. */
struct span day_of(const struct json *object, const char *key);

/* "" or "s". */
const char *plural(long long count);

enum style confidence_style(double confidence);

/* Such as "0.75 (2 helpful, 0 unhelpful)". */
struct span confidence_phrase(struct command_context *command, const struct json *lesson);
struct span tags_phrase(struct command_context *command, const struct json *lesson);

/* Such as "worked 3 times, failed 1". */
struct span remedy_record_phrase(struct command_context *command, const struct json *remedy);

/* Such as "src/a.rs:3:5", from `file`, `line` and `column`. */
struct span place_phrase(struct command_context *command, const struct json *error);

/* The ends that lessons in the variable `ids` share with others, for short_id. */
const struct json *shared_endings(struct command_context *command);

/* The end of the lesson's id where that names it, and otherwise all of it. */
struct span short_id(const struct json *lesson, const struct json *shared);

/* A table of patterns, each with a sparkline of its last weeks. */
void show_patterns(struct command_context *command, const struct json *patterns);
