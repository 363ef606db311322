/* A lesson as a text file for a person's editor: "name: value" lines, in which a line that begins
 * with a blank continues the value. */
#pragma once

#include "console/context.h"

/* Lets the person edit the result of show.sql, and sets the variables of edit.sql to match. Returns
 * the file's path, or NULL when there is none to keep. */
const char *lesson_form_edit(struct command_context *command, const struct json *lesson);

/* Removes the file or, after a failure, says where the person's text is. */
void lesson_form_finish(struct command_context *command, const char *path);
