/* A failure's message for people. Functions return a SQLite result code and fill one of these,
 * which needs no allocation. */
#pragma once

#include "base/sqlite.h"

struct error {
    char message[1024];
};

/* Each returns the code, for `return error_set(...)`. */
PRINTF_LIKE(3, 4) int error_set(struct error *error, int code, const char *format, ...);
int error_no_memory(struct error *error);
int error_from_db(struct error *error, int code, sqlite3 *db);
