/* SQL functions about the connection itself. */
#include "base/version.h"
#include "session/binding.h"

/* reflect_version() */
static int version(struct sql_call *call) {
    return sql_give_text(call, span_of(REFLECT_VERSION));
}

/* reflect_uuid7() */
static int uuid7(struct sql_call *call) {
    char text[UUID_TEXT_SIZE];
    uuid7_next(&call->session->clock, text);
    return sql_give_text(call, span_of(text));
}

/* reflect_last_uuid7(): the id that this connection made last, to look up what was just written.
 * It counts as deterministic so that the lookup can use an index. */
static int last_uuid7(struct sql_call *call) {
    const char *last = call->session->clock.last;
    return sql_give_text(call, span_of(*last ? last : NULL));
}

/* reflect_fail(message): an error, which SQL itself can raise only in a trigger. */
static int fail(struct sql_call *call) {
    return error_set(&call->error, SQLITE_ERROR, "%.*s", SPAN_FORMAT(sql_text(call, 0)));
}

/* reflect_use_project(root [, checkout]): whose lessons and incidents this connection handles. */
static int use_project(struct sql_call *call) {
    struct span root = sql_text(call, 0);
    const char *checkout = call->arguments[1] ? sql_text(call, 1).data : root.data;
    int code = session_set_project(call->session, root.data, checkout, &call->error);
    return code == SQLITE_OK ? sql_give_text(call, root) : code;
}

/* reflect_project() */
static int project(struct sql_call *call) {
    return sql_give_text(call, span_of(call->session->project));
}

/* reflect_checkout() */
static int checkout(struct sql_call *call) {
    return sql_give_text(call, span_of(call->session->checkout));
}

/* reflect_sanitize(text): the text as it may be stored. */
static int give_sanitized(struct sql_call *call) {
    struct buffer clean = {0};
    int code = sanitize(sql_text(call, 0), &clean, &call->error);
    return sql_give_buffer(call, code, &clean);
}

/* reflect_sanitize_json(json) */
static int give_sanitized_json(struct sql_call *call) {
    struct buffer clean = {0};
    int code = sanitize_json(sql_text(call, 0), &clean, &call->error);
    return sql_give_buffer(call, code, &clean);
}

static const struct sql_function functions[] = {
    {"reflect_version", 0, 0, SQL_HARMLESS, version},
    {"reflect_uuid7", 0, 0, SQL_HARMLESS, uuid7},
    {"reflect_last_uuid7", 0, 0, SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY, last_uuid7},
    {"reflect_fail", 1, 1, SQL_HARMLESS, fail},
    {"reflect_use_project", 1, 2, SQLITE_DIRECTONLY, use_project},
    {"reflect_project", 0, 0, SQL_HARMLESS, project},
    {"reflect_checkout", 0, 0, SQL_HARMLESS, checkout},
    {"reflect_sanitize", 1, 1, SQL_HARMLESS, give_sanitized},
    {"reflect_sanitize_json", 1, 1, SQL_HARMLESS, give_sanitized_json},
    {0},
};

const struct bindings session_bindings = {.functions = functions};
