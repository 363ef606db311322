/* The least that any program could do to answer from SQLite: read one row of a one-table store.
 *
 * Usage: floor STORE. Prints the row. */
#include <sqlite3.h>
#include <stdio.h>

int main(int count, char **arguments) {
    if (count != 2) {
        (void)fputs("usage: floor STORE\n", stderr);
        return 2;
    }
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    int status = 0;
    if (sqlite3_open_v2(arguments[1], &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(db, "SELECT text FROM notes LIMIT 1", -1, &query, NULL) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW) {
        (void)printf("%s\n", (const char *)sqlite3_column_text(query, 0));
        (void)fflush(stdout);
    } else {
        (void)fprintf(stderr, "floor: %s\n", sqlite3_errmsg(db));
        status = 1;
    }
    sqlite3_finalize(query);
    sqlite3_close(db);
    return status;
}
