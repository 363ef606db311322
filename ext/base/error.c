#include "base/error.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

int error_set(struct error *error, int code, const char *format, ...) {
    char message[sizeof error->message + UTF8_LONGEST]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct span kept = utf8_prefix(span_of(message), sizeof error->message - 1);
    memcpy(error->message, kept.data, kept.size);
    error->message[kept.size] = '\0';
    return code;
}

int error_no_memory(struct error *error) {
    return error_set(error, SQLITE_NOMEM, "out of memory");
}

int error_from_db(struct error *error, int code, sqlite3 *db) {
    bool is_current = (sqlite3_errcode(db) & 0xff) == (code & 0xff);
    return error_set(error, code, "%s", is_current ? sqlite3_errmsg(db) : sqlite3_errstr(code));
}
