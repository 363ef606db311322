/* Whether reflect may use a store unasked. One that git tracks, or that a project places outside
 * its checkout, is not something that the user has reviewed, so it needs `reflect trust` first.
 * The answers are kept in the user's state folder, where no project can write. */
#pragma once

#include "host/workspace.h"

/* NULL when the store needs no trust. Otherwise why, as the end of "the store PATH ...". */
const char *trust_concern(struct workspace *workspace);

/* Whether the store needs no trust, or has it. */
bool trust_holds(struct workspace *workspace);

/* Grants or withdraws it, for this project and this store. */
int trust_set(const struct workspace *workspace, bool is_trusted, struct error *error);

/* Call before recording an agent's run. A project's runs vouch for a store outside the checkout,
 * but an agent's must not turn a refusal into trust. */
void trust_keep_refusal(struct workspace *workspace);

/* The hook's decision, made before it touches the store. The first refusal that has a `notice`
 * (may be NULL) appends a sentence to it. */
bool trust_allows_hook(struct workspace *workspace, struct buffer *notice);
