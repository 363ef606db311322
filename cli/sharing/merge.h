/* Merges what was staged into the project's store, all or nothing. */
#pragma once

#include "host/workspace.h"
#include "sharing/stage.h"

/* Sets the variable `result` to the counts, as JSON. Only a lesson creates a store. */
int merge_staged(struct workspace *workspace, struct stage *stage, struct variables *counts,
                 struct error *error);
