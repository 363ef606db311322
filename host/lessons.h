/* Finds the lesson or remedy that an id, or part of one, names. */
#pragma once

#include "host/workspace.h"

enum memory_kind { MEMORY_NONE, MEMORY_LESSON, MEMORY_PERSONAL, MEMORY_REMEDY };

/* Replaces part of an id in the variable with the whole id. For a personal lesson, the workspace
 * turns to the personal store. A strict search takes only a whole or a short id, and finding
 * nothing is then no error. */
int lessons_find(struct workspace *workspace, struct variables *variables, const char *variable,
                 bool is_strict, enum memory_kind *kind, struct error *error);
