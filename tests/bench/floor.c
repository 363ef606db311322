/* The least that any program could do to answer from a store: open it and look up one word.
 *
 * Usage: floor STORE WORD. Prints the number of lessons that have the word. */
#include <sqlite3.h>
#include <stdio.h>

int main(int count, char **arguments) {
    static const char sql[] = "SELECT count(*) FROM reflections_fts WHERE reflections_fts MATCH ?1";
    if (count != 3) {
        (void)fputs("usage: floor STORE WORD\n", stderr);
        return 2;
    }
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    int status = 0;
    if (sqlite3_open_v2(arguments[1], &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK &&
        sqlite3_bind_text(query, 1, arguments[2], -1, SQLITE_STATIC) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW) {
        (void)printf("%d\n", sqlite3_column_int(query, 0));
        (void)fflush(stdout);
    } else {
        (void)fprintf(stderr, "floor: %s\n", sqlite3_errmsg(db));
        status = 1;
    }
    sqlite3_finalize(query);
    sqlite3_close(db);
    return status;
}
