/* The one check of an exit code that comes from SQL. */
#pragma once

#include "parse/parse.h"
#include "session/binding.h"

#include <limits.h>

static inline int sql_read_ending(struct sql_call *call, int index, struct ending *ending) {
    sqlite3_value *exit_code = call->arguments[index];
    *ending = (struct ending){.has_exit_code = exit_code != NULL};
    if (!exit_code) {
        return SQLITE_OK;
    }
    int type = sqlite3_value_numeric_type(exit_code);
    int64_t value = sqlite3_value_int64(exit_code);
    if (type != SQLITE_INTEGER &&
        (type != SQLITE_FLOAT || sqlite3_value_double(exit_code) != (double)value)) {
        return error_set(&call->error, SQLITE_ERROR, "exit_code must be a whole number or NULL");
    }
    /* Windows has unsigned codes, and none of them may wrap around to 0. */
    ending->exit_code = value < INT_MIN || value > INT_MAX ? INT_MAX : (int)value;
    return SQLITE_OK;
}
