/* Prints the rows of a statement as they come, as a table or as one JSON array. */
#pragma once

#include "console/context.h"

/* Steps the statement to its end and returns the last step's code. */
int results_print(struct command_context *command, sqlite3_stmt *statement);
