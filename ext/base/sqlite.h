/* SQLite's interface: the host's table of functions in the loadable file, direct calls in the
 * programs. Use nothing newer than 3.40. */
#pragma once

#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
