/* reflect: a SQLite extension that remembers the lessons of failed builds and tests.
 *
 * Load it with sqlite3_load_extension(db, "reflect", NULL, NULL), or link it and pass the function
 * below to sqlite3_auto_extension(). Loading writes nothing; `SELECT reflect_init()` creates the
 * schema. */
#ifndef REFLECT_H
#define REFLECT_H

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

int sqlite3_reflect_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
