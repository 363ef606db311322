/* Reads another store, of reflect or of 0.1, which may be in use and may be anyone's. Nothing is
 * written to it or beside it, and none of its views or triggers run. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "console/progress.h"

/* Appends the lines that exporting all its projects would give. */
int database_export(const char *path, struct progress *progress, struct buffer *lines,
                    struct error *error);
