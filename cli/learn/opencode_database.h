/* OpenCode keeps all its transcripts in one SQLite file. */
#pragma once

#include "learn/sources.h"

/* False when the file is no such database. What `add` gets lasts only for that call. */
bool opencode_list_sessions(const char *path,
                            void (*add)(void *context, const struct source *session),
                            void *context);

int opencode_read_session(const struct source *session, struct transcript *transcript,
                          struct error *error);
