/* Checks a call's arguments against its tool, and forgives the ways in which clients garble them.
 */
#pragma once

#include "tools.h"

/* Sets a variable for each argument given; an array becomes JSON text. An argument that the tool
 * does not have sets `warning`. */
int arguments_read(const struct tool *tool, const struct json *arguments,
                   struct variables *variables, struct error *error);
