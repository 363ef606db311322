/* Prints the rows of a statement as they come, as a table or as one JSON array. */
#pragma once

#include "people/errand.h"

/* Steps the statement to its end and returns the last step's code. */
int results_print(struct errand *errand, sqlite3_stmt *statement);
