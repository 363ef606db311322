/* Another reflect database as the source of an import. */
#pragma once

#include "sharing/stage.h"

/* Whether a regular file starts like a SQLite database. Does not move the stream. */
bool is_database(FILE *file);

/* Stages the lessons of all its projects. Writes nothing to the file or beside it, and runs none
 * of its views or triggers. */
int stage_database(struct stage *stage, const char *path, struct error *error);
