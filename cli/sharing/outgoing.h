/* Reads a store in the form in which it is shared. */
#pragma once

#include "host/script.h"

/* Gives the connection the functions, the views and the table `chosen` that sql/sharing/ reads.
 * Writes nothing to the store. */
int outgoing_prepare(struct store *store, bool takes_every_project, struct error *error);
