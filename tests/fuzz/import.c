/* Any bytes as a file of shared facts. Whatever lines are good must merge, and then export. */
#include "reflect.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(sqlite3 *db, int is_so) {
    if (!is_so) {
        (void)fprintf(stderr, "%s\n", sqlite3_errmsg(db));
        abort();
    }
}

static void run(sqlite3 *db, const char *sql) {
    require(db, sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
}

/* Making a store is slow, so one serves for all inputs. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static sqlite3 *db;
    static sqlite3_stmt *check;
    static sqlite3_stmt *merge;
    if (!db) {
        sqlite3_open(":memory:", &db);
        require(db, sqlite3_reflect_init(db, NULL, NULL) == SQLITE_OK);
        /* The temporary tables are made here, since rolling them back would reload the schema. */
        run(db, "SELECT reflect_init(); SELECT reflect_import('')");
        run(db, "SELECT reflect_configure('share.remedies = true')");
        sqlite3_prepare_v2(db, "SELECT reflect_import(?1, 'check') ->> 'facts'", -1, &check, NULL);
        sqlite3_prepare_v2(db, "SELECT reflect_import(?1, 'good lines')", -1, &merge, NULL);
    }
    const void *bytes = size ? (const void *)data : "";
    sqlite3_bind_blob64(check, 1, bytes, size, SQLITE_STATIC);
    require(db, sqlite3_step(check) == SQLITE_ROW);
    int fact_count = sqlite3_column_int(check, 0);
    sqlite3_reset(check);
    if (fact_count) {
        run(db, "BEGIN");
        sqlite3_bind_blob64(merge, 1, bytes, size, SQLITE_STATIC);
        require(db, sqlite3_step(merge) == SQLITE_ROW);
        sqlite3_reset(merge);
        run(db, "SELECT count(*) FROM reflect_export; ROLLBACK");
    }
    return 0;
}
