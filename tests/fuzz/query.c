/* Any bytes as a query and as a lesson, through SQL. Form feeds divide them into the text, the tags
 * and the signals. Users' text must stay text: no query may fail, and no write harm the index. */
#include "session/session.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { PARTS = 3, LONGEST_INPUT = 64 * 1024 };

static const struct step {
    const char *sql;
    bool may_refuse;
} steps[] = {
    {"BEGIN", false},
    {"SELECT * FROM reflect_recall(?1, 'rust', 3, 'project')", false},
    {"SELECT * FROM reflect_recall('date parser', ?2)", true},
    {"SELECT * FROM reflect_known_lessons(?3)", true},
    {"INSERT INTO lessons (task, critique, lesson, outcome, tags, signals)"
     " VALUES (?1, ?1, ?1, 'failure', ?2, ?3)",
     true},
    {"INSERT INTO lessons (task, critique, lesson, outcome) VALUES ('t', '', 'a ' || ?1, "
     "'partial')",
     false},
    {"SELECT * FROM reflect_recall(?1)", false},
    {"SELECT * FROM lessons, stats", false},
    {"INSERT INTO reflections_fts (reflections_fts, rank) VALUES ('integrity-check', 1)", false},
    {"ROLLBACK", false},
};

static const char seed[] =
    "SELECT reflect_init();"
    "INSERT INTO lessons (task, critique, lesson, outcome, tags) VALUES"
    " ('fix parseDate', 'It panicked', 'Never unwrap user input', 'failure', 'rust'),"
    " ('統合テスト', '', 'Close the pool before the test ends', 'success', NULL)";

static sqlite3 *db;
static sqlite3_stmt *statements[COUNT_OF(steps)];

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static void set_up(void) {
    struct error error;
    require(sqlite3_open(":memory:", &db) == SQLITE_OK && session_attach(db, &error) == SQLITE_OK &&
            sqlite3_exec(db, seed, NULL, NULL, NULL) == SQLITE_OK);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        require(sqlite3_prepare_v2(db, steps[i].sql, -1, &statements[i], NULL) == SQLITE_OK);
    }
}

static int run(sqlite3_stmt *statement, const struct span *parts) {
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++) {
        sqlite3_bind_text(statement, i + 1, parts[i].data, (int)parts[i].size, SQLITE_TRANSIENT);
    }
    while (sqlite3_step(statement) == SQLITE_ROW) {
    }
    return sqlite3_reset(statement);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!db) {
        set_up();
    }
    struct span rest = span_head((struct span){(const char *)data, size}, LONGEST_INPUT);
    struct span parts[PARTS];
    for (int i = 0; i < PARTS; i++) {
        parts[i] = span_take_until(&rest, '\f');
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        int code = run(statements[i], parts);
        require(code == SQLITE_OK || (code == SQLITE_ERROR && steps[i].may_refuse));
    }
    return 0;
}
