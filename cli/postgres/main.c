/* reflect-postgres PROJECT [POSITION]: one exchange with the log of facts on the PostgreSQL server
 * that REFLECT_REMOTE names. `reflect sync` runs it, so that no other program loads libpq.
 *
 * It adds the facts on stdin, one a line, to the project's log. It prints the new position, a space
 * and how many facts were new, or "refused" when the role may only read. Then it prints the others'
 * facts after POSITION. When the log no longer has that position, it prints only "lost".
 *
 * A position is a row's number and its random mark. Writers to one project take turns, so rows
 * commit in the order of their numbers, and a reader cannot pass one that is yet to appear. If a
 * failover or a restore cuts the log, the numbers are used again, but with other marks. */
#include <libpq-fe.h>

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_S = 60, BATCH_SIZE = 4 << 20 };

static const char create_sql[] =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL client_min_messages = warning;"
    "SELECT pg_advisory_xact_lock(hashtext('reflect_facts'));"
    "CREATE TABLE IF NOT EXISTS reflect_facts ("
    " project text COLLATE \"C\" NOT NULL, seq bigint NOT NULL,"
    " mark uuid NOT NULL DEFAULT gen_random_uuid(),"
    " lesson bytea NOT NULL, kind text, digest bytea, line text,"
    " PRIMARY KEY (project, seq), UNIQUE (project, lesson, digest));"
    "COMMIT";

static const char begin_sql[] = "BEGIN ISOLATION LEVEL READ COMMITTED;"
                                "SET LOCAL idle_in_transaction_session_timeout = '20s'";

static const char turn_sql[] = "SELECT pg_advisory_xact_lock(hashtext('reflect_facts'), "
                               "hashtext($1)) WHERE has_table_privilege('reflect_facts', 'INSERT')"
                               " AND NOT current_setting('transaction_read_only')::boolean";

/* A fact that is there already, or is about an erased lesson, is left out. The subqueries cannot
 * become joins, which a new table's missing statistics would make slow. */
static const char add_sql[] =
    "WITH given AS MATERIALIZED (SELECT line, place, kind,"
    "  sha256(convert_to(coalesce(line::json ->> 'id', ''), 'UTF8')) AS lesson,"
    "  CASE kind WHEN 'erased' THEN ''::bytea"
    "   ELSE sha256(convert_to(line, 'UTF8')) END AS digest"
    " FROM unnest(string_to_array($2, E'\\n')) WITH ORDINALITY AS lines (line, place),"
    "  LATERAL (SELECT CASE WHEN line LIKE '{\"reflect\":2,%' OR line LIKE '{\"reflect\":1,%'"
    "   THEN line::json ->> 'kind' END AS kind) AS known WHERE line <> ''),"
    "added AS (INSERT INTO reflect_facts (project, seq, lesson, kind, digest, line)"
    " SELECT $1, row_number() OVER (ORDER BY place)"
    "  + (SELECT coalesce(max(seq), 0) FROM reflect_facts WHERE project = $1),"
    "  lesson, kind, digest, line FROM given g"
    " WHERE (SELECT 1 FROM reflect_facts f"
    "   WHERE f.project = $1 AND f.lesson = g.lesson AND f.digest = g.digest) IS NULL"
    "  AND (SELECT 1 FROM reflect_facts f"
    "   WHERE f.project = $1 AND f.lesson = g.lesson AND f.digest = '') IS NULL"
    " ON CONFLICT (project, lesson, digest) DO NOTHING RETURNING seq, lesson, kind)"
    "SELECT count(*), min(seq), max(seq), array_agg(lesson) FILTER (WHERE kind = 'erased')"
    " FROM added";

/* The rows stay, since a position may name them. */
static const char erase_sql[] = "UPDATE reflect_facts SET line = NULL, digest = NULL"
                                " WHERE project = $1 AND lesson = ANY ($2) AND digest <> ''";

static const char find_sql[] = "SELECT 1 FROM reflect_facts WHERE project = $1"
                               " AND seq = split_part($2, ':', 1)::bigint"
                               " AND mark::text = split_part($2, ':', 2)";

/* A store merges in batches, and each lesson costs it work in every batch that names it. */
static const char read_sql[] = "SELECT seq, mark, line FROM reflect_facts"
                               " WHERE project = $1 AND seq > split_part($2, ':', 1)::bigint"
                               " ORDER BY min(seq) OVER (PARTITION BY lesson), seq";

struct exchange {
    PGconn *server;
    const char *project;
    bool is_refused;
    long long added;
    long long first_added; /* ours are the numbers from this to the next */
    long long last_added;
};

static _Noreturn void fail(const char *cause) {
    (void)fprintf(stderr, "%.*s\n", (int)strcspn(cause, "\n"), cause);
    _exit(1);
}

static void give_up(int signal_number) {
    static const char cause[] = "the server has stopped answering\n";
    (void)signal_number;
    _exit(write(STDERR_FILENO, cause, sizeof cause - 1) < 0 ? 2 : 1);
}

/* libpq quotes what it cannot read, and reads part of a password with a bare @ or / in it as the
 * host or the port. So neither case is left to its messages. */
static bool is_well_formed(const char *address) {
    PQconninfoOption *options = PQconninfoParse(address, NULL);
    bool is_so = options != NULL;
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        bool is_place =
            strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "dbname") == 0;
        is_so = is_so && !(is_place && option->val && *option->val && strchr(option->val, '@'));
    }
    PQconninfoFree(options);
    return is_so;
}

/* The address and libpq's own variables come before these defaults. */
static PGconn *connect_to(const char *address) {
    if (!address || !is_well_formed(address)) {
        fail("the address is no URL such as postgresql://user@host/database; in a password, write "
             "@ as %40, / as %2F and % as %25");
    }
    setenv("PGCONNECT_TIMEOUT", "4", false);
    const char *keys[] = {"fallback_application_name", "dbname", "client_encoding", NULL};
    const char *values[] = {"reflect", address, "UTF8", NULL};
    PGconn *server = PQconnectdbParams(keys, values, true);
    if (PQstatus(server) != CONNECTION_OK) {
        fail(PQerrorMessage(server));
    }
    return server;
}

/* With `count` parameters, of which the first is the project. */
static PGresult *ask(const struct exchange *exchange, const char *sql, int count,
                     const char *second) {
    const char *values[] = {exchange->project, second};
    alarm(PATIENCE_S);
    PGresult *result = count
                           ? PQexecParams(exchange->server, sql, count, NULL, values, NULL, NULL, 0)
                           : PQexec(exchange->server, sql);
    alarm(0);
    if (PQresultStatus(result) != PGRES_TUPLES_OK && PQresultStatus(result) != PGRES_COMMAND_OK) {
        fail(PQerrorMessage(exchange->server));
    }
    return result;
}

static bool has_row(const struct exchange *exchange, const char *sql, int count,
                    const char *second) {
    PGresult *result = ask(exchange, sql, count, second);
    bool is_so = PQntuples(result) > 0;
    PQclear(result);
    return is_so;
}

static long long number_at(const PGresult *result, int row, int column) {
    return strtoll(PQgetvalue(result, row, column), NULL, 10);
}

static void add_facts(struct exchange *exchange, const char *lines) {
    PGresult *result = ask(exchange, add_sql, 2, lines);
    if (number_at(result, 0, 0)) {
        exchange->added += number_at(result, 0, 0);
        exchange->first_added =
            exchange->first_added ? exchange->first_added : number_at(result, 0, 1);
        exchange->last_added = number_at(result, 0, 2);
    }
    if (!PQgetisnull(result, 0, 3)) {
        has_row(exchange, erase_sql, 2, PQgetvalue(result, 0, 3));
    }
    PQclear(result);
}

static void push(struct exchange *exchange, char *lines) {
    has_row(exchange, begin_sql, 0, NULL);
    exchange->is_refused = !has_row(exchange, turn_sql, 1, NULL);
    for (char *rest = lines; rest && !exchange->is_refused;) {
        char *batch = rest;
        rest = strchr(batch + strnlen(batch, BATCH_SIZE), '\n');
        if (rest) {
            *rest++ = '\0';
        }
        add_facts(exchange, batch);
    }
    has_row(exchange, "COMMIT", 0, NULL);
}

static void pull(const struct exchange *exchange, const char *position) {
    PGresult *rows = ask(exchange, read_sql, 2, position);
    int count = PQntuples(rows);
    int last = 0;
    for (int row = 1; row < count; row++) {
        last = number_at(rows, row, 0) > number_at(rows, last, 0) ? row : last;
    }
    if (count == 0) {
        printf("%s", position);
    } else {
        printf("%s:%s", PQgetvalue(rows, last, 0), PQgetvalue(rows, last, 1));
    }
    if (exchange->is_refused) {
        printf(" refused\n");
    } else {
        printf(" %lld\n", exchange->added);
    }
    for (int row = 0; row < count; row++) {
        long long seq = number_at(rows, row, 0);
        if ((seq < exchange->first_added || seq > exchange->last_added) &&
            !PQgetisnull(rows, row, 2)) {
            printf("%s\n", PQgetvalue(rows, row, 2));
        }
    }
    PQclear(rows);
}

int main(int count, char **words) {
    if (count < 2 || count > 3 || words[1][0] == '-') {
        fail("reflect-postgres is a part of 'reflect sync'; run that instead");
    }
    (void)signal(SIGALRM, give_up);
    const char *position = count > 2 ? words[2] : "0";
    char *lines = NULL;
    size_t capacity = 0;
    bool has_lines = getdelim(&lines, &capacity, '\0', stdin) > 0;
    if (!feof(stdin)) {
        fail("the facts to send could not be read");
    }
    struct exchange exchange = {.server = connect_to(getenv("REFLECT_REMOTE")),
                                .project = words[1]};
    if (has_row(&exchange, "SELECT WHERE to_regclass('reflect_facts') IS NULL", 0, NULL)) {
        has_row(&exchange, create_sql, 0, NULL);
    }
    if (strcmp(position, "0") != 0 && !has_row(&exchange, find_sql, 2, position)) {
        printf("lost\n");
    } else {
        if (has_lines) {
            push(&exchange, lines);
        }
        pull(&exchange, position);
    }
    free(lines);
    PQfinish(exchange.server);
    return fflush(stdout) != 0 || ferror(stdout);
}
