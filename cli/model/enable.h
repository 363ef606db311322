/* Turns the semantic backend on in the user's own settings. */
#pragma once

#include "host/workspace.h"

/* Changes one line and keeps the rest of the file. Gives the file's path. */
int enable_semantic_backend(struct place *place, const char **path, struct error *error);
