/* Merges lines of facts into the store. The lines are checked and collected in a temporary table,
 * and the SQL of sql/sharing/merge does the rest. */
#pragma once

#include "base/buffer.h"
#include "session/session.h"

enum import_mode {
    IMPORT_ALL_OR_NOTHING,
    IMPORT_GOOD_LINES, /* the result names the first bad line */
    IMPORT_CHECK_ONLY, /* the same, but it merges nothing and needs no store */
};

/* Appends the counts as a JSON object. After a failure the store is as it was. */
int import_facts(struct session *session, struct span bytes, enum import_mode mode,
                 struct buffer *result, struct error *error);
