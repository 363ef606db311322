/* The SQL functions that sql/sharing/ uses. They exist only on the connections of export and
 * import. */
#pragma once

#include "base/error.h"

int sharing_functions_add(sqlite3 *db, struct error *error);
