/* How plain C becomes SQL. Each file ext/bindings/NAME.c defines `NAME_bindings`, and the build
 * registers it. */
#pragma once

#include "base/statements.h"
#include "session/session.h"

#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x001000000
#endif

enum {
    SQL_PURE = SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
    SQL_HARMLESS = SQLITE_INNOCUOUS, /* reads the config, the clock or tables, and writes nothing */
    SQL_GIVES_JSON = SQLITE_RESULT_SUBTYPE,
    SQL_MAX_ARGUMENTS = 16,
};

/* One call of a function or table function. */
struct sql_call {
    struct session *session;
    sqlite3_value *arguments[SQL_MAX_ARGUMENTS]; /* NULL when not given, or given as NULL */
    struct arena arena;                          /* freed after the call */
    struct error error;                          /* the message for a code other than SQLITE_OK */
    sqlite3_context *context;                    /* functions only */
    struct statements *statements;               /* table functions only */
    struct sql_rows *rows;                       /* table functions only */
};

/* A NULL among the first `required` arguments gives NULL, or no rows, without a call. */
struct sql_function {
    const char *name;
    int required;
    int most;
    int flags;
    int (*call)(struct sql_call *call);
};

struct sql_table {
    const char *name;
    const char *columns;   /* separated by commas */
    const char *arguments; /* separated by commas; they become hidden columns */
    int required;
    int (*call)(struct sql_call *call); /* adds every column of every row, in order */
};

/* Each list may be NULL, and ends with {0}. */
struct bindings {
    const struct sql_function *functions;
    const struct sql_table *tables;
};

/* An argument as terminated text, absent for NULL. A BLOB's bytes are taken as they are. */
struct span sql_text(struct sql_call *call, int index);

/* The result of a function, or the next column of a table function. Text is copied, and absent
 * text is NULL. The return value is for `return sql_give_text(...)`: a failure is also
 * remembered. */
int sql_give_null(struct sql_call *call);
int sql_give_int(struct sql_call *call, int64_t value);
int sql_give_position(struct sql_call *call, int position); /* NULL for 0, which means unknown */
int sql_give_real(struct sql_call *call, double value);
int sql_give_text(struct sql_call *call, struct span text);
int sql_give_blob(struct sql_call *call, struct span bytes);

/* These free the buffer, and give it only when `code` is SQLITE_OK and it did not fail. */
int sql_give_buffer(struct sql_call *call, int code, struct buffer *text);
int sql_give_json(struct sql_call *call, int code, struct buffer *json);

int sql_register_function(struct session *session, const struct sql_function *function);
int sql_register_table(struct session *session, const struct sql_table *table);
