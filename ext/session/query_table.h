/* Table functions whose rows come from a query. Long SQL is kept out of the schema this way, which
 * every process must parse. */
#pragma once

#include "session/binding.h"

/* Gives every row of a constant query, whose parameters ?1, ?2, ... are the call's arguments. */
int sql_give_query(struct sql_call *call, struct statements *statements, const char *sql);
