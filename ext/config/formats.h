/* A user's [[formats]] tables. */
#pragma once

#include "config/config.h"
#include "config/settings.h"

/* Puts the tables of `all`, which may be NULL, before the formats that `draft` has. */
void formats_read(struct settings *settings, const struct toml *all, struct config *draft);
