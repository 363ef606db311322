/* The portable reflect-postgres cannot be linked to a libpq that the machine may not have.
 * libraries.mk has each of its PQ calls go through libpq_function, which loads the library. */
#pragma once

/* Exits, naming what to install, when libpq or the function is not there. */
void *libpq_function(const char *name);

#define LIBPQ_FUNCTION(name) ((__typeof__(&(name)))libpq_function(#name))
